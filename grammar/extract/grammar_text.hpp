// Extracted grammars as text in cdec's syntax, one branch of a PatternTree at a time.
#pragma once

#include <string>

#include "grammar/extract/corpus_index.hpp"
#include "grammar/extract/pattern_tree.hpp"

namespace chiasm {

// A pattern, with all those below it if `deep`.
struct Branch {
  const PatternTree& tree;
  const Pattern& pattern;
  bool deep;
};

// The hash of each rule's target side, and the rule's count. The tree is over the bitext's source.
std::pair<std::vector<Hash>, std::vector<std::uint32_t>> count_targets(const Bitext& bitext,
                                                                       Branch branch);

// Those counts summed over the corpus, in the order of their hashes.
struct TargetCounts {
  std::span<const Hash> targets;
  std::span<const std::uint32_t> counts;
};

// The rules from all occurrences, with FgivenE added to their features. If the bitext has labels,
// a rule comes once for each labelling, with the same features and LabelsGivenEF.
std::string write_extracted(const Bitext& bitext, Branch branch, TargetCounts totals);

// The rules that the index would give the parser. The tree may be over any text.
std::string write_indexed(const CorpusIndex& index, Branch branch);

}  // namespace chiasm
