// A beam search for the bispans of a pair, under a fixed grammar of single words.
#pragma once

#include "corpus/align/matrix.hpp"
#include "learn/induce/bispans.hpp"

namespace chiasm::induction {

// The costs of that grammar's rules. Lower is better.
struct WordCosts {
  Matrix links;  // A row for each source word.
  std::vector<float> unlinked_sources, unlinked_targets;
  float inversion;
};

// For each source span, its `beam` cheapest target spans within `threshold` of the best, after
// Saers, Nivre and Wu (2009), "Learning Stochastic Bracketing Inversion Transduction Grammars with
// a Cubic Time Biparsing Algorithm". There are O(n³) splits of source spans, with beam² joins to
// try at each.
//
// Invariant: with the single words that have no partner, these cells derive the whole pair.
std::vector<Bispan> beam_search(const WordCosts& costs, int beam, float threshold);

}  // namespace chiasm::induction
