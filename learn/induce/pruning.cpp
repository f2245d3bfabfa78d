#include "learn/induce/pruning.hpp"

#include <cmath>
#include <limits>
#include <tuple>

#include "learn/induce/beam.hpp"

namespace chiasm::induction {
namespace {

using Cells = std::vector<Bispan>;

// Costs are in nats. A link's is minus the log of its words' association, times the sum of its
// posterior and kPosteriorFloor: the aligner may well have picked the wrong one of two like words.
constexpr float kPosteriorFloor = 0.1f;
constexpr float kUnlinkedCost = 2;
constexpr float kInversion = 0.5f;
// A cell is pruned if its best derivation costs this much more than the best of all.
constexpr float kThreshold = 6;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Each word is charged only for what it loses against its best choice. That changes no ranking of
// whole derivations, and makes spans with different words fit to compare.
WordCosts word_costs(const Evidence& evidence) {
  const int m = evidence.links.rows(), n = evidence.links.columns();
  Matrix links(m, n);
  std::vector<float> sources(m, kUnlinkedCost), targets(n, kUnlinkedCost);
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      const float association = std::sqrt(evidence.forward[j][i] * evidence.reverse[i][j]);
      links[i][j] = -std::log(association * (kPosteriorFloor + evidence.links[i][j]));
      sources[i] = std::min(sources[i], links[i][j] / 2);
      targets[j] = std::min(targets[j], links[i][j] / 2);
    }
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) links[i][j] -= sources[i] + targets[j];
  for (float& best : sources) best = kUnlinkedCost - best;
  for (float& best : targets) best = kUnlinkedCost - best;
  return {std::move(links), std::move(sources), std::move(targets), kInversion};
}

// The cell's cost as one rule of the grammar of single words.
float own_cost(Bispan cell, const WordCosts& costs) {
  if (cell.longer_side() > 1) return kInfinity;
  if (cell.target_size() == 0) return costs.unlinked_sources[cell.source_begin];
  if (cell.source_size() == 0) return costs.unlinked_targets[cell.target_begin];
  return costs.links[cell.source_begin][cell.target_begin];
}

// Every bispan with up to this many words.
Cells all_bispans(int m, int n, int words) {
  Cells cells;
  for (int i = 0; i <= m; ++i)
    for (int j = i; j <= std::min(m, i + words); ++j)
      for (int k = 0; k <= n; ++k)
        for (int l = k + (i == j); l <= std::min(n, k + words - (j - i)); ++l)
          cells.push_back(Bispan::of(i, j, k, l));
  return cells;
}

Cells in_order(Cells cells) {
  std::ranges::sort(cells, {}, [](Bispan s) { return std::tuple(s.longer_side(), s.size(), s); });
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

// Viterbi inside and outside costs give the best derivation through each cell.
Cells within_threshold(const Cells& cells, const WordCosts& costs) {
  const Splits splits(cells);
  std::vector<float> inside(cells.size()), outside(cells.size(), kInfinity);
  const auto lower = [](float& cost, float other) { cost = std::min(cost, other); };
  for (int cell = 0; cell < std::ssize(cells); ++cell) {
    inside[cell] = own_cost(cells[cell], costs);
    for (const auto [left, right, inverted] : splits[cell])
      lower(inside[cell], inside[left] + inside[right] + inverted * costs.inversion);
  }
  Cells kept;
  outside.back() = 0;
  for (int cell = std::ssize(cells) - 1; cell >= 0; --cell) {
    if (inside[cell] + outside[cell] > inside.back() + kThreshold) continue;
    kept.push_back(cells[cell]);
    for (const auto [left, right, inverted] : splits[cell]) {
      lower(outside[left], outside[cell] + inside[right] + inverted * costs.inversion);
      lower(outside[right], outside[cell] + inside[left] + inverted * costs.inversion);
    }
  }
  return {kept.rbegin(), kept.rend()};
}

}  // namespace

Cells choose_cells(const Evidence& evidence, int beam) {
  const int m = evidence.links.rows(), n = evidence.links.columns();
  if (beam == 0) return in_order(all_bispans(m, n, m + n));
  const WordCosts costs = word_costs(evidence);
  Cells cells = beam_search(costs, beam, kThreshold);
  std::ranges::copy(all_bispans(m, n, 1), std::back_inserter(cells));
  return within_threshold(in_order(std::move(cells)), costs);
}

}  // namespace chiasm::induction
