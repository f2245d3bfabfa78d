#include "decoder/forest/hypergraph.hpp"

#include <numeric>

#include "base/errors.hpp"
#include "base/interrupts.hpp"

namespace chiasm {

void Hypergraph::sort_bundles() {
  starts.assign(nodes.size() + 1, 0);
  for (const Bundle& bundle : bundles) ++starts[bundle.head];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Bundle> sorted(bundles.size());
  InterruptPoll poll;
  for (const Bundle& bundle : bundles | std::views::reverse) {
    poll();
    sorted[--starts[bundle.head]] = bundle;
  }
  bundles = std::move(sorted);
}

void Hypergraph::add_span_feature(std::string_view name, double weight,
                                  std::span<const double> values) {
  const FeatureId feature = tables.features.add(name);
  for (Bundle& bundle : bundles) {
    if (!bundle.rules || bundle.rules->grammar().settings().anchored) continue;
    const auto [begin, end] = nodes[bundle.head].span;
    const double value = values[begin * (nodes.back().span.end + 1) + end];
    if (value == 0 || (bundle.rules->rank == 1 && bundle.rules->group->source.size() == 1))
      continue;
    bundle.features = tables.prepend(feature, value, bundle.features);
    bundle.score += weight * value;
  }
}

EdgeList::EdgeList(const Hypergraph& forest) {
  std::size_t size = 0;
  for (const Bundle& bundle : forest.bundles) size += bundle.last - bundle.first;
  if (size > 100'000'000) {
    throw TooLarge("The forest has over 100 million edges. Lower --table-limit or --max-span.");
  }
  tails.reserve(size), scores.reserve(size), origins.reserve(size);
  InterruptPoll poll;
  for (NodeId node = 0; node <= forest.goal(); ++node) {
    for (const Bundle& bundle : forest.bundles_of(node)) {
      poll();
      for (auto option = bundle.first; option < bundle.last; ++option) {
        tails.push_back(bundle.tails);
        scores.push_back(bundle.score_with(option));
        origins.push_back({&bundle, option});
      }
    }
    starts.push_back(tails.size());
  }
}

void for_each_feature(const SymbolTables& tables, EdgeList::Origin edge,
                      const std::function<void(std::string_view, double)>& visit) {
  if (const RuleList* rules = edge.bundle->rules) {
    rules->grammar().for_each_feature(rules->rule(edge.option), visit);
  }
  tables.for_each(edge.bundle->features,
                  [&](FeatureId id, double value) { visit(tables.features[id], value); });
}

}  // namespace chiasm
