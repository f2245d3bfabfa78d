// A forest as the flat arrays that arrays.py describes, and the algorithms that run on those.
#pragma once

#include "decoder/search/kbest.hpp"
#include "grammar/rule_table.hpp"

namespace chiasm {

struct ForestArrays {
  explicit ForestArrays(const Hypergraph& forest);

  EdgeList edges;
  std::shared_ptr<RuleTable> table;  // The rules in use, with all that the decoder gives them.
  std::vector<std::int32_t> rules, note_edges, note_features;
  std::vector<double> note_values;
};

// The height of each node's tallest derivation, from 0.
std::vector<std::int32_t> node_levels(std::span<const std::int32_t> starts,
                                      std::span<const NodeId> tails);

}  // namespace chiasm
