// Labels as preferences: Venugopal et al. (2009), "Preference Grammars: Softening Syntactic
// Constraints to Improve Statistical Machine Translation".
//
// The search uses rules with the one label X, each of which stands for a distribution over its
// labellings. Going up a derivation, a node's distribution over labels sums its rule's labellings,
// each weighted by how much likelier its children make its gaps' labels than those are anyway.
// Invariant: that factor is above 0, and is 1 for a child about which nothing is known.
#pragma once

#include <unordered_map>

#include "decoder/search/kbest_list.hpp"
#include "grammar/extract/corpus_index.hpp"

namespace chiasm {

// It remembers the labellings of the rules that it meets, so use one for a whole list.
class Preferences {
 public:
  // The log10 of the factors' product, summed over all ways to label the derivation.
  double match(std::span<const Step> steps);
  // The likeliest label of each step, given what lies below it.
  std::vector<std::string_view> labels(std::span<const Step> steps);

 private:
  struct Node {
    // Each label's probability, in the order of their ids.
    std::vector<std::pair<std::uint16_t, float>> labels;
    float count = 0;  // Of its rule.

    float factor(std::uint16_t label, float share) const;
  };

  std::span<const Labelling> labellings(const CorpusIndex& index, const Rule& rule);

  std::unordered_map<Hash, std::vector<Labelling>> labellings_;
  std::vector<Node> nodes_;
};

}  // namespace chiasm
