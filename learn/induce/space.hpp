// All that stays fixed while a grammar is learned: the rules that there can be, and where.
#pragma once

#include <array>

#include "base/flat_map.hpp"
#include "corpus/align/model.hpp"
#include "learn/induce/pruning.hpp"

namespace chiasm::induction {

// An event is one choice of the generative story, numbered `outcome × labels + label`. The
// outcomes are these two, then the bodies, then the phrase pairs, as events.py explains.
inline constexpr int kRoot = 0, kEmit = 1, kFirstBody = 2;

// A right-hand side of nonterminals, as a join of two symbols. The symbols are the labels and then
// the bodies themselves, so three nonterminals are a label joined with a body of two.
struct Body {
  std::int32_t inverted, left, right;
};

// The base distribution of phrase pairs: p(lengths) times the geometric mean of IBM Model 1's two
// joint probabilities, after DeNero, Bouchard-Côté and Klein (2008).
struct Base {
  const AlignmentModel& aligner;
  int max_phrase;
  std::span<const double> lengths;  // Square, by source and target length from 0.
};

// A pair's chart before its phrases are numbered. The first cells have a phrase pair each.
struct Draft {
  struct Phrase {
    Hash key;
    double base;
  };
  std::vector<Bispan> cells;
  std::vector<Phrase> phrases;
};

using Sentence = AlignmentModel::Sentence;

Draft draft_pair(Sentence source, Sentence target, const Base& base, int beam);

class Space {
 public:
  // A leaf is a cell that may be emitted whole. Cell n of a pair has the phrase pair `leaves[n]`.
  struct Pair {
    std::vector<Bispan> cells;
    std::vector<std::int32_t> leaves;
  };

  Space(int labels, std::vector<Body> bodies) : labels(labels), bodies(std::move(bodies)) {}

  void add(const Draft& draft);

  int first_phrase() const { return kFirstBody + std::ssize(bodies); }

  const int labels;
  const std::vector<Body> bodies;
  std::vector<Pair> pairs;
  std::vector<double> phrase_bases;

 private:
  FlatMap<std::int32_t> numbers_;
};

}  // namespace chiasm::induction
