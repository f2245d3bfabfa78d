// From a chart to a forest. Rules that do not widen the source span can form cycles.
#pragma once

#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// Nodes that all derive one another.
struct Component {
  std::vector<NodeId> nodes;
  bool cyclic;
};

// The strongly connected components that the goal needs, each after those that it derives from.
// Tarjan (1972), "Depth-First Search and Linear Graph Algorithms".
std::vector<Component> components(const Hypergraph& chart);

// The useful part of the chart, in topological order. Invariant: it keeps every derivation that
// goes round no cycle more than `cycle_depth` times, and holds no derivation twice.
Hypergraph unroll(const Hypergraph& chart, int cycle_depth);

}  // namespace chiasm
