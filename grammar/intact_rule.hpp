#pragma once

#include <bitset>

#include "grammar/rule.hpp"

namespace chiasm {

// Whether a stored rule pairs its nonterminals one to one, and has only ids and links in range.
inline bool is_intact(const Rule& rule, int rank, const Names& names) {
  std::bitset<kMaxRuleSide> paired;
  const WordId words = names.target_words.size();
  int unpaired = rank;
  for (Symbol symbol : rule.target) {
    if (symbol < -rank || symbol >= words) return false;
    if (!is_nonterminal(symbol)) continue;
    if (paired[number_of(symbol)]) return false;
    paired[number_of(symbol)] = true;
    --unpaired;
  }
  bool whole = unpaired == 0 && rule.target.size() <= kMaxRuleSide && rule.lhs >= kFirstWord &&
               rule.lhs < names.labels.size();
  const FeatureId features = names.features.size();
  for (FeatureId feature : rule.features) whole &= feature >= kFirstWord && feature < features;
  for (Link link : rule.links) {
    whole &= link.source < rule.source.size() && link.target < rule.target.size();
  }
  return whole;
}

}  // namespace chiasm
