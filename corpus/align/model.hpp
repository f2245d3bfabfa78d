// The two directions of the alignment model, applied to one sentence pair at a time.
// model.py estimates the parameters and says what they mean.
#pragma once

#include <span>
#include <vector>

#include "corpus/align/matrix.hpp"
#include "corpus/align/pair_table.hpp"
#include "corpus/align/symmetrize.hpp"

namespace chiasm {

// Jumps of this many words or more, in one direction, share a parameter.
inline constexpr int kFarJump = 8;
inline constexpr int kJumpBuckets = 2 * kFarJump + 1;

// Laid out as WORD_PARAMETERS of model.py.
struct WordParameters {
  WordId stem;
  std::int32_t jump_row;
  float word_rarity, stem_rarity;
  float word_weight, stem_weight, unseen_weight;
};

struct SideParameters {
  std::span<const WordParameters> words;
  std::span<const float> jumps;  // Rows of kJumpBuckets. With none, the diagonal prior is used.
};

struct Expectations {
  PairTable links;
  std::vector<double> source_jumps, target_jumps;  // Shaped like the parameters.
};

// One pair's emission probabilities and link posteriors, which grammar induction uses.
struct Evidence {
  // p(word | given word) / p(word), a row for each target word and for each source word. The last
  // column has null's odds.
  Matrix forward, reverse;
  Matrix links;  // The mean of the two directions' posteriors, a row for each source word.
};

struct AlignmentModel {
  using Sentence = std::span<const WordId>;

  const PairTable& word_links;
  const PairTable& stem_links;
  SideParameters source, target;

  // Adds the pair's expected counts. A link counts as the product of its two posteriors, so that
  // the directions learn to agree (Liang, Taskar and Klein 2006, "Alignment by Agreement").
  // That alone would leave a compound with one of its parts, since it picks only one itself; so a
  // link also counts for something where the other direction picks its neighbour.
  void expect(Sentence source_words, Sentence target_words, Expectations& counts) const;

  // Each word picks its best link by the mean of the two posteriors, and the heuristic merges them.
  std::vector<WordLink> align(Sentence source_words, Sentence target_words,
                              Heuristic heuristic) const;

  Evidence evidence(Sentence source_words, Sentence target_words) const;
};

}  // namespace chiasm
