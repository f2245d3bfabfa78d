#include "learn/induce/space.hpp"

#include <cmath>

namespace chiasm::induction {
namespace {

// Model 1's p(emitted | given) / p(emitted). The last column of `emissions` is null's weight.
double model1_ratio(const Matrix& emissions, int emitted_begin, int emitted_end, int given_begin,
                    int given_end) {
  double ratio = 1;
  for (int emitted = emitted_begin; emitted < emitted_end; ++emitted) {
    const double null = emissions[emitted].back();
    double sum = null;
    for (int given = given_begin; given < given_end; ++given) sum += emissions[emitted][given];
    ratio *= sum / (null + given_end - given_begin);
  }
  return ratio;
}

double unigram_probability(Sentence phrase, const SideParameters& side) {
  double probability = 1;
  for (WordId word : phrase) probability /= side.words[word].word_rarity;
  return probability;
}

}  // namespace

Draft draft_pair(Sentence source, Sentence target, const Base& base, int beam) {
  const Evidence evidence = base.aligner.evidence(source, target);
  Draft draft{choose_cells(evidence, beam), {}};
  for (const Bispan cell : draft.cells) {
    if (cell.longer_side() > base.max_phrase) break;
    const auto [i, j, k, l] = cell;
    const Sentence f = source.subspan(i, j - i), e = target.subspan(k, l - k);
    const double probability = base.lengths[f.size() * (base.max_phrase + 1) + e.size()] *
                               unigram_probability(f, base.aligner.source) *
                               unigram_probability(e, base.aligner.target) *
                               std::sqrt(model1_ratio(evidence.forward, k, l, i, j) *
                                         model1_ratio(evidence.reverse, i, j, k, l));
    draft.phrases.push_back({hash_range(e, combine(hash_range(f), kSentenceEnd)), probability});
  }
  return draft;
}

void Space::add(const Draft& draft) {
  Pair& pair = pairs.emplace_back(Pair{draft.cells, {}});
  pair.leaves.reserve(draft.phrases.size());
  for (const auto [key, base] : draft.phrases) {
    const auto [number, is_new] = numbers_.try_emplace(key, phrase_bases.size());
    if (is_new) phrase_bases.push_back(base);
    pair.leaves.push_back(number);
  }
}

}  // namespace chiasm::induction
