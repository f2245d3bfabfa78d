// A forest's best derivations, whose words, links and features are read only when asked for.
#pragma once

#include "corpus/word_link.hpp"
#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// One use of a rule. A derivation lists each step before its children, those in source order.
struct Step {
  Rule rule;
  const ScoredGrammar* grammar;
  Span span;
  std::span<const Placement> placements;
  std::size_t end = 0;  // The place after its last descendant.
};

// Both sides of each derivation, with their word links, as one small corpus.
struct AlignedYields {
  std::vector<WordId> source, target;  // Sentences end to end, each followed by kSentenceEnd.
  std::vector<WordLink> links;         // Between positions in those two.
};

// It is valid while its forests live.
class KBestList {
 public:
  KBestList(const Hypergraph& forest, std::size_t count, bool distinct);
  // The derivations of both, one list after the other.
  KBestList(KBestList first, const KBestList& second);

  std::vector<std::string_view> words(std::size_t rank) const;
  // Between positions in the two yields, in order.
  std::vector<std::pair<int, int>> links(std::size_t rank) const;
  // Each constraint with its form, and that one's position in the target yield, in that order.
  std::vector<std::array<std::uint32_t, 3>> placements(std::size_t rank) const;
  // The features' names, and a row of values for each of these derivations.
  std::pair<std::vector<std::string>, std::vector<double>> features(
      const std::vector<std::size_t>& ranks) const;
  AlignedYields aligned(const Vocabulary& source, const Vocabulary& target) const;

  std::vector<double> scores;
  std::vector<std::vector<Step>> steps;

 private:
  // Of each derivation: its forest's tables, and its edges.
  std::vector<const SymbolTables*> tables_;
  std::vector<std::vector<EdgeList::Origin>> edges_;
};

}  // namespace chiasm
