// Feature functions with state: n-gram models of a sequence that is read off the target side.
//
// The state of a hypothesis is its model's State, so the search joins and recombines every such
// feature as it does the language model, in the same loop. A new one only says what a word adds.
#pragma once

#include "decoder/features/join_cache.hpp"
#include "grammar/rule.hpp"

namespace chiasm {

enum class Sequence {
  kWords,
  // Each word's characters, and then a space. It can score a word that no text has had.
  kCharacters,
  // Each word together with the source words that it is linked to: the bilingual language model of
  // Niehues et al. (2011). For spellings and sounds it is a joint n-gram model (Bisani and Ney
  // 2008).
  kPairs,
};

// What the target word at this place in the rule adds to a sequence of characters, or of pairs.
Scored characters_at(const Rule& rule, std::size_t place, const Names& names, JoinCache& cache);
Scored pair_at(const Rule& rule, std::size_t place, const Names& names, JoinCache& cache);

}  // namespace chiasm
