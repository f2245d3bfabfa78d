// A forest as flat arrays for Python, and the k best derivations of such arrays.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "base/interrupts.hpp"
#include "base/numpy.hpp"
#include "decoder/search/kbest.hpp"
#include "grammar/rule_table.hpp"

namespace chiasm {
namespace {

using namespace nb::literals;

// Copies a rule into a table, with all the features that the decoder gives it.
void copy_rule(const RuleList& rules, std::uint32_t option, TableBuilder& builder) {
  const Rule rule = rules.rule(option);
  const Names& from = rules.grammar().names();
  Names& to = builder.names;
  std::vector<Symbol> source(rule.source.begin(), rule.source.end());
  std::vector<Symbol> target(rule.target.begin(), rule.target.end());
  for (Symbol& symbol : source) {
    if (symbol >= kFirstWord) symbol = to.source_words.add(from.source_words[symbol]);
    if (is_nonterminal(symbol)) symbol = nonterminal(to.labels.add(from.labels[number_of(symbol)]));
  }
  for (Symbol& symbol : target) {
    if (symbol >= kFirstWord) symbol = to.target_words.add(from.target_words[symbol]);
  }
  std::vector<FeatureId> features;
  std::vector<float> values;
  rules.grammar().for_each_feature(rule, [&](std::string_view name, double value) {
    features.push_back(to.features.add(name));
    values.push_back(value);
  });
  builder.add({to.labels.add(from.labels[rule.lhs]), source, target, features, values, rule.links});
}

// A table of the rules in use, and each edge's place in it, or -1.
auto rules_of(const Legend& legend, const EdgeList& edges) {
  TableBuilder builder;
  builder.names.labels = legend.labels;
  builder.names.features = legend.features;
  FlatMap<std::int32_t> number_of_option;
  std::int32_t count = 0;
  std::vector<std::int32_t> rule_of_edge;
  InterruptPoll poll;
  for (const auto [bundle, option] : edges.origins) {
    poll();
    rule_of_edge.push_back(-1);
    if (!bundle->rules) continue;
    const auto key = reinterpret_cast<std::uintptr_t>(&bundle->rules->options[option]);
    const auto [number, is_new] = number_of_option.try_emplace(key, count);
    rule_of_edge.back() = number;
    if (!is_new) continue;
    copy_rule(*bundle->rules, option, builder);
    ++count;
  }
  std::vector<std::uint32_t> places;
  auto table = builder.finish(&places);
  for (auto& rule : rule_of_edge) rule = rule < 0 ? rule : places[rule];
  return std::pair(std::move(table), std::move(rule_of_edge));
}

// The arrays of decoder/forest/arrays.py, which describes them.
auto to_arrays(const Hypergraph& forest) {
  EdgeList edges(forest);
  auto [table, rules] = without_gil([&] { return rules_of(forest.legend, edges); });
  std::vector<std::int32_t> note_edges, note_features;
  std::vector<double> note_values;
  const auto& notes = forest.legend.notes;
  InterruptPoll poll;
  for (std::size_t edge = 0; edge < edges.origins.size(); ++edge) {
    poll();
    for (NoteId note = edges.origins[edge].bundle->note; note != kNoNote; note = notes[note].next) {
      note_edges.push_back(edge);
      note_features.push_back(notes[note].feature);
      note_values.push_back(notes[note].value);
    }
  }
  return std::tuple(std::move(table), to_numpy_as<std::int32_t>(std::vector(forest.nodes)),
                    to_numpy_as<std::int32_t>(std::move(edges.starts)),
                    to_numpy_as<std::int32_t>(std::move(edges.tails)),
                    to_numpy(std::move(edges.scores)), to_numpy(std::move(rules)),
                    to_numpy(std::move(note_edges)), to_numpy(std::move(note_features)),
                    to_numpy(std::move(note_values)));
}

std::vector<std::vector<KBest::EdgeId>> best_derivations(const ArrayIn<std::int32_t>& starts,
                                                         const ArrayIn<NodeId>& tails,
                                                         const ArrayIn<double>& scores,
                                                         const ArrayIn<std::int32_t>& rules,
                                                         const RuleTable& table, std::size_t count,
                                                         bool distinct) {
  const std::function target_of = [&](KBest::EdgeId edge) -> TargetSide {
    const std::int32_t rule = view(rules)[edge];
    if (rule < 0) return {{}, nullptr};
    return {table.arrays().rule(rule, {}).target, &table.names().target_words};
  };
  KBest kbest({view_as<std::uint32_t>(starts), view_as<Tails>(tails), view(scores)},
              distinct ? target_of : nullptr);
  std::vector<std::vector<KBest::EdgeId>> found;
  while (found.size() < count) {
    auto derivation = kbest.get(found.size());
    if (!derivation) break;
    found.push_back(std::move(derivation->edges));
  }
  return found;
}

// The height of each node's tallest derivation, from 0.
auto node_levels(const ArrayIn<std::int32_t>& starts, const ArrayIn<NodeId>& tails) {
  std::vector<std::int32_t> levels(starts.size() - 1);
  for (std::size_t node = 0; node < levels.size(); ++node) {
    for (NodeId tail : slice(view(tails), 2 * view(starts)[node], 2 * view(starts)[node + 1])) {
      if (tail != kNoNode) levels[node] = std::max(levels[node], levels.at(tail) + 1);
    }
  }
  return to_numpy(std::move(levels));
}

}  // namespace

void bind_forest(nb::module_& module) {
  module.def("node_levels", &node_levels, "starts"_a, "tails"_a);
  module.def("forest_arrays", &to_arrays, "forest"_a);
  module.def("best_derivations", &best_derivations, "starts"_a, "tails"_a, "scores"_a, "rules"_a,
             "table"_a, "count"_a, "distinct"_a, WithoutGil());
}

}  // namespace chiasm
