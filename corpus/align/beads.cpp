#include "corpus/align/beads.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/log_sum.hpp"

namespace chiasm {
namespace {

constexpr double kNoPath = -1e30;

// A cell's values, by whether the bead that ends there is a gap.
using ByGap = std::array<double, 2>;

bool is_gap(BeadShape shape) { return shape.sources == 0 || shape.targets == 0; }

}  // namespace

BeadPath best_beads(const Band& band, std::span<const BeadShape> shapes,
                    std::span<const float> scores, float run_bonus) {
  const std::int64_t cells = band.starts.back();
  // What lies before a bead that starts in this cell, with the two kinds of path joined by `plus`.
  auto before = [&](ByGap own, BeadShape shape, auto plus) {
    return plus(own[0], own[1] + run_bonus * is_gap(shape));
  };
  auto larger = [](double a, double b) { return std::max(a, b); };
  auto for_each_bead_into = [&](int row, int column, auto visit) {
    const std::int64_t to = band.cell(row, column);
    for (int k = 0; k < std::ssize(shapes); ++k)
      if (auto from = band.cell(row - shapes[k].sources, column - shapes[k].targets); from >= 0)
        visit(k, from, to, scores[k * cells + to]);
  };

  std::vector<ByGap> best(cells, {kNoPath, kNoPath}), forward = best, backward = best;
  std::vector<std::array<std::uint8_t, 2>> choices(cells);
  best[0][0] = forward[0][0] = 0;
  for (int row = 0; row < band.rows(); ++row)
    for (int column = band.firsts[row]; column < band.end(row); ++column)
      for_each_bead_into(row, column, [&](int k, auto from, auto to, float score) {
        const bool gap = is_gap(shapes[k]);
        if (const double own = score + before(best[from], shapes[k], larger); own > best[to][gap]) {
          best[to][gap] = own;
          choices[to][gap] = k;
        }
        const double all = score + before(forward[from], shapes[k], log_sum<double>);
        forward[to][gap] = log_sum(forward[to][gap], all);
      });
  backward.back() = {0, 0};
  for (int row = band.rows() - 1; row >= 0; --row)
    for (int column = band.end(row) - 1; column >= band.firsts[row]; --column)
      for_each_bead_into(row, column, [&](int k, auto from, auto to, float score) {
        const bool gap = is_gap(shapes[k]);
        const double rest = score + backward[to][gap];
        backward[from][0] = log_sum(backward[from][0], rest);
        backward[from][1] = log_sum(backward[from][1], rest + run_bonus * gap);
      });

  BeadPath path;
  int row = band.rows() - 1, column = band.end(row) - 1;
  bool gap = best.back()[1] > best.back()[0];
  for (std::int64_t to = cells - 1; to > 0;) {
    const int k = choices[to][gap];
    const std::int64_t from = band.cell(row -= shapes[k].sources, column -= shapes[k].targets);
    const double own = before(forward[from], shapes[k], log_sum<double>) + scores[k * cells + to];
    path.shapes.push_back(k);
    path.posteriors.push_back(std::min(1.0, std::exp(own + backward[to][gap] - backward[0][0])));
    gap = best[from][1] + run_bonus * gap > best[from][0];
    to = from;
  }
  std::ranges::reverse(path.shapes);
  std::ranges::reverse(path.posteriors);
  return path;
}

std::vector<float> model1_evidence(const Band& band, const SentenceWords& given,
                                   const SentenceWords& emitted, const Translations& table,
                                   int longest) {
  const std::int64_t cells = band.starts.back();
  std::vector<float> evidence(longest * cells);
  // For each emitted word, the sum of its ratios over the given words so far.
  std::vector<float> sums(table.unknown.size());
  auto for_each_translation = [&](int sentence, auto visit) {
    for (WordId word : given[sentence])
      for (auto at = table.starts[word]; at < table.starts[word + 1]; ++at)
        visit(sums[table.words[at]], table.ratios[at]);
  };
  for (int row = 1; row < band.rows(); ++row) {
    float unknown = 1, size = 1;  // The null word.
    for (int length = 1; length <= std::min(longest, row); ++length) {
      for_each_translation(row - length, [](float& sum, float ratio) { sum += ratio; });
      for (WordId word : given[row - length]) unknown += table.unknown[word];
      size += given[row - length].size();
      for (int column = std::max<int>(band.firsts[row], 1); column < band.end(row); ++column) {
        // Products spare most logarithms. One is taken before the product can overflow.
        double product = 1, total = 0;
        for (const double share = 1 / size; WordId word : emitted[column - 1]) {
          product *= (unknown + sums[word]) * share;
          if (product > 1e200 || product < 1e-200) total += std::log(std::exchange(product, 1));
        }
        evidence[(length - 1) * cells + band.cell(row, column)] = total + std::log(product);
      }
    }
    for (int length = 1; length <= std::min(longest, row); ++length)
      for_each_translation(row - length, [](float& sum, float) { sum = 0; });
  }
  return evidence;
}

}  // namespace chiasm
