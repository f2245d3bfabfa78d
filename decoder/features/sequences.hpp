// Feature functions with state: n-gram models of a sequence that is read off the target side.
//
// The state of a hypothesis is its model's State, so the search joins and recombines every such
// feature as it does the language model, in the same loop. A new one only says what a word adds.
#pragma once

#include "grammar/rule.hpp"
#include "lm/language_model.hpp"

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

// In a pair's token, this comes before each source word.
inline constexpr char kPairSeparator = '\x1f';
inline constexpr std::string_view kSpace = "<sp>";

// Appends a fragment to another, and returns what that adds to the log probability.
float append(Scored& fragment, const Scored& next, const LanguageModel& model);

Scored spelled(std::string_view word, const LanguageModel& model);

// The token of the target word at this place in the rule.
void write_pair(const Rule& rule, std::size_t place, const Names& names, std::string& token);

}  // namespace chiasm
