#include "corpus/align/model.hpp"

#include <algorithm>
#include <utility>

#include "corpus/align/hmm.hpp"

namespace chiasm {
namespace {

using Sentence = AlignmentModel::Sentence;

// Null emits words by their frequency. Emissions are relative to that, so only its odds are left.
constexpr float kNullOdds = 0.1f;
// The weight of a link when the other direction links the neighbouring word instead.
constexpr float kNearAgreement = 0.3f;
// The mean of the two posteriors must pass this, so one direction alone cannot make a link.
constexpr float kLeastPosterior = 0.5f;

// Counting only likelier links keeps the tables sparse; smoothing lets the others come back.
// The bar is lower in a long pair, where the first pass spreads its counts thinly.
float least_count(int cells) { return std::min(0.01f, 4.0f / cells); }

// p(emitted | given) / p(emitted), from the link counts of the two words and of their stems.
float emission(const WordParameters& given, const WordParameters& emitted, float word_count,
               float stem_count) {
  return given.word_weight * word_count * emitted.word_rarity +
         given.stem_weight * stem_count * emitted.stem_rarity + given.unseen_weight;
}

// The emissions of the target words, and those of the source words.
std::pair<Matrix, Matrix> emissions(const AlignmentModel& model, Sentence source, Sentence target) {
  const int m = std::ssize(source), n = std::ssize(target);
  Matrix forward(n, m + 1, kNullOdds), reverse(m, n + 1, kNullOdds);
  for (int i = 0; i < m; ++i) {
    const WordParameters& f = model.source.words[source[i]];
    const CountRow &word_links = model.word_links[source[i]],
                   &stem_links = model.stem_links[f.stem];
    for (int j = 0; j < n; ++j) {
      const WordParameters& e = model.target.words[target[j]];
      const float word_count = word_links.count(target[j]), stem_count = stem_links.count(e.stem);
      forward[j][i] = emission(f, e, word_count, stem_count);
      reverse[i][j] = emission(e, f, word_count, stem_count);
    }
  }
  return {std::move(forward), std::move(reverse)};
}

// Calls `visit(from, to, parameter, sharers)` for each transition among the given words, where
// `sharers` transitions from that word split the parameter's probability.
template <class Visit>
void for_each_jump(const SideParameters& side, Sentence given, Visit visit) {
  const int m = std::ssize(given);
  for (int from = 0; from <= m; ++from) {
    // The boundary is left before the first word, and reached after the last.
    const int position = from < m ? from : -1;
    const WordId word = from < m ? given[from] : kSentenceStart;
    const int stay = side.words[word].jump_row * kJumpBuckets + kFarJump;
    const int near_begin = std::max(position - kFarJump + 1, 0);
    const int near_end = std::min(position + kFarJump, m + 1);
    for (int to = 0; to < near_begin; ++to) visit(from, to, stay - kFarJump, near_begin);
    for (int to = near_begin; to < near_end; ++to) visit(from, to, stay + to - position, 1);
    for (int to = near_end; to <= m; ++to) visit(from, to, stay + kFarJump, m + 1 - near_end);
  }
}

Posteriors infer(const SideParameters& side, Sentence given, const Matrix& emissions) {
  if (side.jumps.empty()) return {diagonal_posteriors(emissions), Matrix(0, 0)};
  Matrix transitions(emissions.columns(), emissions.columns());
  for_each_jump(side, given, [&](int from, int to, int parameter, int sharers) {
    transitions[from][to] = side.jumps[parameter] / sharers;
  });
  for (int from = 0; from < transitions.rows(); ++from) normalize(transitions[from]);
  return forward_backward(emissions, transitions);
}

std::pair<Posteriors, Posteriors> infer_both(const AlignmentModel& model, Sentence source,
                                             Sentence target) {
  const auto [forward, reverse] = emissions(model, source, target);
  return {infer(model.source, source, forward), infer(model.target, target, reverse)};
}

void count_jumps(const SideParameters& side, Sentence given, const Matrix& jumps,
                 std::vector<double>& counts) {
  if (side.jumps.empty()) return;
  counts.resize(side.jumps.size());
  for_each_jump(side, given, [&](int from, int to, int parameter, int) {
    counts[parameter] += jumps[from][to];
  });
}

// The probability of a link to either neighbour of the position.
float beside(std::span<const float> links, std::size_t position) {
  return (position > 0 ? links[position - 1] : 0) +
         (position + 1 < links.size() ? links[position + 1] : 0);
}

// For each word that `links` emits, the position of its likeliest partner, or kUnlinked.
std::vector<int> partners(const Matrix& links, const Matrix& opposite) {
  std::vector<int> positions(links.rows(), kUnlinked);
  for (int j = 0; j < links.rows(); ++j) {
    float best = kLeastPosterior;
    for (int i = 0; i < opposite.rows(); ++i)
      if (const float posterior = (links[j][i] + opposite[i][j]) / 2; posterior > best) {
        best = posterior;
        positions[j] = i;
      }
  }
  return positions;
}

}  // namespace

void AlignmentModel::expect(Sentence source_words, Sentence target_words,
                            Expectations& counts) const {
  const int m = std::ssize(source_words), n = std::ssize(target_words);
  const auto [forward, reverse] = infer_both(*this, source_words, target_words);
  const float least = least_count(m * n);
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      const float there = forward.links[j][i], back = reverse.links[i][j];
      if (there + back <= least) continue;  // Most cells; their count is no more than this sum.
      const float near = there * beside(reverse.links[i], j) + back * beside(forward.links[j], i);
      if (const float count = there * back + kNearAgreement * near; count > least)
        counts.links.add(source_words[i], target_words[j], count);
    }
  count_jumps(source, source_words, forward.jumps, counts.source_jumps);
  count_jumps(target, target_words, reverse.jumps, counts.target_jumps);
}

std::vector<WordLink> AlignmentModel::align(Sentence source_words, Sentence target_words,
                                            Heuristic heuristic) const {
  const auto [forward, reverse] = infer_both(*this, source_words, target_words);
  return symmetrize(partners(forward.links, reverse.links), partners(reverse.links, forward.links),
                    heuristic);
}

Evidence AlignmentModel::evidence(Sentence source_words, Sentence target_words) const {
  auto [forward, reverse] = emissions(*this, source_words, target_words);
  Matrix links(std::ssize(source_words), std::ssize(target_words));
  add_scaled(links.cells(), 0.5f, infer(source, source_words, forward).links.transposed().cells());
  add_scaled(links.cells(), 0.5f, infer(target, target_words, reverse).links.cells());
  return {std::move(forward), std::move(reverse), std::move(links)};
}

}  // namespace chiasm
