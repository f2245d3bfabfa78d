// The packed set of derivations that every stage of decoding reads or writes.
//
// Edges come in *bundles*: the same head and tails under a list of rules. A bundle has at most two
// tails. Where a rule has more, the first tail is a *partial* node, which packs all the ways to
// find the earlier ones; so the graph is cubic in the input whatever the rank. Bundles into partial
// nodes, and into the goal on top, have no rule.
#pragma once

#include <array>
#include <ranges>
#include <utility>

#include "base/span.hpp"
#include "decoder/features/scored_grammar.hpp"

namespace chiasm {

using NodeId = std::int32_t;
using FeatureList = std::int32_t;
inline constexpr NodeId kNoNode = -1;
inline constexpr FeatureList kNoFeatures = -1;

// In source order, with kNoNode after the last.
using Tails = std::array<NodeId, 2>;
inline constexpr Tails kNoTails{kNoNode, kNoNode};

// Labels that no grammar's can be.
inline constexpr LabelId kPartial = 0, kGoal = 1;

struct Node {
  LabelId label;
  Span span;
  Span target_span{};  // Only where a pair was parsed.
};

// A feature that comes from the input or a language model, not from a rule. They form linked lists.
struct EdgeFeature {
  FeatureId feature;
  FeatureList next;
  double value;
};

struct Bundle {
  NodeId head;
  Tails tails;
  FeatureList features = kNoFeatures;
  double score = 0;  // The weighted sum of those features.
  const RuleList* rules = nullptr;
  std::uint32_t first = 0, last = 1;  // The options that apply.

  double score_with(std::uint32_t option) const {
    return score + (rules ? rules->options[option].score : 0);
  }
};

// The meaning of a graph's ids and pointers. Graphs made from it share its rules.
struct SymbolTables {
  struct Rules {
    std::vector<std::shared_ptr<const ScoredGrammar>> grammars;
    GroupMemory groups;
  };

  std::shared_ptr<const Rules> rules;
  Vocabulary labels, features;
  std::vector<EdgeFeature> edge_features;

  FeatureList prepend(FeatureId feature, double value, FeatureList next) {
    edge_features.push_back({feature, next, value});
    return edge_features.size() - 1;
  }

  void for_each(FeatureList list, auto visit) const {
    for (; list != kNoFeatures; list = edge_features[list].next) {
      visit(edge_features[list].feature, edge_features[list].value);
    }
  }
};

// The goal is the last node; a graph with no nodes has no derivation. Bundles are in the order of
// their heads. A *chart* may have cycles and useless nodes; in a *forest*, tails precede heads.
struct Hypergraph {
  SymbolTables tables;
  std::vector<Node> nodes;
  std::vector<Bundle> bundles;
  std::vector<std::uint32_t> starts{0};  // Each node's first bundle, and then their end.
  bool truncated = false;                // Whether unrolling a cycle cut derivations off.

  NodeId goal() const { return static_cast<NodeId>(nodes.size()) - 1; }
  bool is_partial(NodeId node) const { return node != kNoNode && nodes[node].label == kPartial; }

  std::span<const Bundle> bundles_of(NodeId node) const {
    return std::span(bundles).subspan(starts[node], starts[node + 1] - starts[node]);
  }

  // To build in order: append a node's bundles, and then call this.
  NodeId finish_node(Node node) {
    nodes.push_back(node);
    starts.push_back(bundles.size());
    return goal();
  }

  // Gives each edge the value for its head's span, unless its rule is glue or unary.
  // `values` has a row for each start and a column for each end.
  void add_span_feature(std::string_view name, double weight, std::span<const double> values);

  // To build in any order: append to `nodes` and `bundles`, and at the end call this.
  void sort_bundles();
};

// A forest with one edge for each rule of each bundle.
struct EdgeList {
  struct Origin {
    const Bundle* bundle;
    std::uint32_t option;
  };

  std::vector<std::uint32_t> starts{0};
  std::vector<Tails> tails;
  std::vector<double> scores;
  std::vector<Origin> origins;

  explicit EdgeList(const Hypergraph& forest);
};

// The features of one edge.
void for_each_feature(const SymbolTables& tables, EdgeList::Origin edge,
                      const std::function<void(std::string_view, double)>& visit);

}  // namespace chiasm
