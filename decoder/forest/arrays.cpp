#include "decoder/forest/arrays.hpp"

namespace chiasm {

ForestArrays::ForestArrays(const Hypergraph& forest) : edges(forest) {
  TableBuilder builder;
  builder.names.labels = forest.tables.labels;
  builder.names.features = forest.tables.features;
  FlatMap<std::int32_t> number_of_option;
  std::int32_t count = 0;
  InterruptPoll poll;
  for (const auto [bundle, option] : edges.origins) {
    poll();
    forest.tables.for_each(bundle->features, [&](FeatureId feature, double value) {
      note_edges.push_back(rules.size());
      note_features.push_back(feature);
      note_values.push_back(value);
    });
    rules.push_back(-1);
    if (!bundle->rules) continue;
    const auto key = reinterpret_cast<std::uintptr_t>(&bundle->rules->options[option]);
    rules.back() = number_of_option.try_emplace(key, count).first;
    if (rules.back() < count) continue;
    add_plain(bundle->rules->grammar().plain(bundle->rules->rule(option)), builder);
    ++count;
  }
  std::vector<std::uint32_t> places;
  table = builder.finish(&places);
  for (auto& rule : rules) rule = rule < 0 ? rule : places[rule];
}

std::vector<std::int32_t> node_levels(std::span<const std::int32_t> starts,
                                      std::span<const NodeId> tails) {
  std::vector<std::int32_t> levels(starts.size() - 1);
  for (std::size_t node = 0; node < levels.size(); ++node) {
    for (NodeId tail : slice(tails, 2 * starts[node], 2 * starts[node + 1])) {
      if (tail != kNoNode) levels[node] = std::max(levels[node], levels.at(tail) + 1);
    }
  }
  return levels;
}

}  // namespace chiasm
