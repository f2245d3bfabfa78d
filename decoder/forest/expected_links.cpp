#include "decoder/forest/expected_links.hpp"

namespace chiasm {
namespace {

// Each partial node of a pair's forest has one bundle.
std::vector<Node> children_of(const Hypergraph& forest, const Bundle& bundle) {
  std::vector<Node> children;
  for (NodeId tail : bundle.tails) {
    if (forest.is_partial(tail)) {
      children = children_of(forest, forest.bundles_of(tail)[0]);
    } else if (tail != kNoNode) {
      children.push_back(forest.nodes[tail]);
    }
  }
  return children;
}

}  // namespace

std::vector<double> expected_links(const Hypergraph& forest, std::span<const double> posteriors,
                                   bool all_pairs) {
  const Position rows = forest.nodes.back().span.end, columns = forest.nodes.back().target_span.end;
  std::vector<double> expected(rows * columns);
  const EdgeList edges(forest);
  std::vector<Position> row_of, column_of;
  for (std::size_t edge = 0; edge < edges.origins.size(); ++edge) {
    const auto [bundle, option] = edges.origins[edge];
    if (!bundle->rules) continue;
    const Rule rule = bundle->rules->rule(option);
    const auto children = children_of(forest, *bundle);

    row_of.assign(1, forest.nodes[bundle->head].span.begin);
    for (int child = 0; Symbol symbol : rule.source) {
      row_of.push_back(is_nonterminal(symbol) ? children[child++].span.end : row_of.back() + 1);
    }
    column_of.assign(1, forest.nodes[bundle->head].target_span.begin);
    for (Symbol symbol : rule.target) {
      column_of.push_back(is_nonterminal(symbol) ? children[number_of(symbol)].target_span.end
                                                 : column_of.back() + !is_marker(symbol));
    }

    for_each_link(rule, all_pairs, [&](std::size_t i, std::size_t j) {
      expected.at(row_of[i] * columns + column_of[j]) += posteriors[edge];
    });
  }
  return expected;
}

}  // namespace chiasm
