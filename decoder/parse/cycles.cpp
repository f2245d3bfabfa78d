#include "decoder/parse/cycles.hpp"

#include "base/interrupts.hpp"
#include "decoder/limits.hpp"

namespace chiasm {
namespace {

bool has_loop(const Hypergraph& chart, NodeId node) {
  return std::ranges::any_of(chart.bundles_of(node), [&](const Bundle& bundle) {
    return bundle.tails[0] == node || bundle.tails[1] == node;
  });
}

// Copies a node with those bundles whose tails all have copies. kNoNode if there are none.
NodeId copy_node(const Hypergraph& chart, NodeId node, const std::vector<NodeId>& copy_of,
                 Hypergraph& forest, InterruptPoll& poll) {
  for (Bundle bundle : chart.bundles_of(node)) {
    poll();
    bool whole = true;
    for (NodeId& tail : bundle.tails) {
      if (tail != kNoNode) whole &= (tail = copy_of[tail]) != kNoNode;
    }
    bundle.head = forest.nodes.size();
    if (whole) forest.bundles.push_back(bundle);
  }
  if (forest.bundles.size() == forest.starts.back()) return kNoNode;
  return forest.finish_node(chart.nodes[node]);
}

}  // namespace

std::vector<Component> components(const Hypergraph& chart) {
  constexpr std::uint32_t kUnseen = 0, kDone = UINT32_MAX;
  struct Frame {
    NodeId node;
    std::uint32_t depth;      // Its place in `open`, from 1.
    std::uint32_t next_tail;  // Counting two for each bundle.
  };
  std::vector<Component> found;
  // The recursion is `path`. `open` holds the nodes seen and not yet in a component, and `lowest`
  // the least place in it that each is known to reach.
  std::vector<std::uint32_t> lowest(chart.nodes.size(), kUnseen);
  std::vector<NodeId> open;
  std::vector<Frame> path;
  const auto enter = [&](NodeId node) {
    open.push_back(node);
    path.push_back({node, lowest[node] = open.size(), 2 * chart.starts[node]});
  };

  if (!chart.nodes.empty()) enter(chart.goal());
  for (InterruptPoll poll; !path.empty(); poll()) {
    auto& [node, depth, next_tail] = path.back();
    if (next_tail < 2 * chart.starts[node + 1]) {
      const NodeId tail = chart.bundles[next_tail / 2].tails[next_tail % 2];
      if (tail != kNoNode && lowest[tail] == kUnseen) {
        enter(tail);  // This tail is looked at again on the way back.
        continue;
      }
      if (tail != kNoNode) lowest[node] = std::min(lowest[node], lowest[tail]);
      ++next_tail;
      continue;
    }
    if (lowest[node] == depth) {
      found.push_back(
          {{open.begin() + depth - 1, open.end()}, open.size() > depth || has_loop(chart, node)});
      for (NodeId member : found.back().nodes) lowest[member] = kDone;
      open.resize(depth - 1);
    }
    path.pop_back();
  }
  return found;
}

// A cyclic component is copied in layers, each with its tails in the one below. A path that visits
// each of its k nodes at most `cycle_depth + 1` times fits in that many times k layers.
Hypergraph unroll(const Hypergraph& chart, int cycle_depth) {
  Hypergraph forest;
  forest.tables = chart.tables;
  forest.bundles.reserve(chart.bundles.size());
  std::vector<NodeId> copy_of(chart.nodes.size(), kNoNode), layer;
  bool unrolled = false;
  InterruptPoll poll;
  for (const auto& [nodes, cyclic] : components(chart)) {
    unrolled |= cyclic;
    for (auto layers = cyclic ? (cycle_depth + 1) * nodes.size() : 1; layers > 0; --layers) {
      layer.clear();
      for (NodeId node : nodes) layer.push_back(copy_node(chart, node, copy_of, forest, poll));
      for (std::size_t i = 0; i < nodes.size(); ++i) copy_of[nodes[i]] = layer[i];
      require_small(forest.bundles.size(), "Lower --cycle-depth, or break the grammar's cycles.");
    }
  }
  forest.truncated = chart.truncated || unrolled;
  return unrolled ? unroll(forest, 0) : forest;  // Once more drops the copies that nothing uses.
}

}  // namespace chiasm
