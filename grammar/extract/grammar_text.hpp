// Extracted grammars as text in cdec's syntax, some branches of a PatternTree at a time.
#pragma once

#include <string>

#include "grammar/extract/corpus_index.hpp"
#include "grammar/extract/pattern_tree.hpp"

namespace chiasm {

// Patterns, each with whether all those below it belong to it.
struct Branches {
  const PatternTree& tree;
  std::vector<std::pair<const Pattern*, bool>> patterns;

  void walk(const std::function<bool(const Pattern&)>& visit) const {
    for (const auto& [pattern, deep] : patterns) tree.walk(*pattern, deep, visit);
  }
};

// The hash of each rule's target side, and the rule's count. The tree is over the bitext's source.
std::pair<std::vector<Hash>, std::vector<std::uint32_t>> count_targets(const Bitext& bitext,
                                                                       const Branches& branches);

// Those counts summed over the corpus, but for counts of 1. It is a hash table in which the keys
// rise, each at or after the slot of its top bits. A free slot, such as the last, has the top key.
struct TargetCounts {
  std::span<const std::pair<Hash, std::uint64_t>> slots;
  int shift;

  std::uint64_t of(Hash target) const;
};

// The rules from all occurrences, with FgivenE added to their features. If the bitext has labels,
// a rule comes once for each labelling, with the same features and LabelsGivenEF.
std::string write_extracted(const Bitext& bitext, const Branches& branches, TargetCounts totals);

// The rules that the index would give the parser. The tree may be over any text.
std::string write_indexed(const CorpusIndex& index, const Branches& branches);

}  // namespace chiasm
