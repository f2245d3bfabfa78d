#include "base/python.hpp"
#include "decoder/forest/arrays.hpp"

namespace chiasm {

void bind_forest(nb::module_& module) {
  module.def(
      "node_levels",
      [](ArrayIn<std::int32_t> starts, ArrayIn<NodeId> tails) {
        return to_numpy(node_levels(view(starts), view(tails)));
      },
      "starts"_a, "tails"_a);
  module.def(
      "forest_arrays",
      [](const Hypergraph& forest) {
        auto a = without_gil([&] { return ForestArrays(forest); });
        return std::tuple(a.table, to_numpy_as<std::int32_t>(std::vector(forest.nodes)),
                          to_numpy_as<std::int32_t>(std::move(a.edges.starts)),
                          to_numpy_as<std::int32_t>(std::move(a.edges.tails)),
                          to_numpy(std::move(a.edges.scores)), to_numpy(std::move(a.rules)),
                          to_numpy(std::move(a.note_edges)), to_numpy(std::move(a.note_features)),
                          to_numpy(std::move(a.note_values)));
      },
      "forest"_a);
  module.def(
      "best_derivations",
      [](const ArrayIn<std::int32_t>& starts, const ArrayIn<NodeId>& tails,
         const ArrayIn<double>& scores, const ArrayIn<std::int32_t>& rules, const RuleTable& table,
         std::size_t count, bool distinct) {
        const std::function target_of = [&](KBest::EdgeId edge) -> TargetSide {
          if (view(rules)[edge] < 0) return {{}, nullptr};
          return {table.arrays().rule(view(rules)[edge], {}).target, &table.names().target_words};
        };
        KBest kbest({view_as<std::uint32_t>(starts), view_as<Tails>(tails), view(scores)},
                    distinct ? target_of : nullptr);
        std::vector<std::vector<KBest::EdgeId>> found;
        for (auto& derivation : kbest.best(count)) found.push_back(std::move(derivation.edges));
        return found;
      },
      "starts"_a, "tails"_a, "scores"_a, "rules"_a, "table"_a, "count"_a, "distinct"_a,
      WithoutGil());
}

}  // namespace chiasm
