#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "base/numpy.hpp"
#include "decoder/search/aligned_yields.hpp"
#include "grammar/python_rule.hpp"

namespace chiasm {
namespace {

using namespace nb::literals;

PlainRule with_all_features(const Rule& rule, const ScoredGrammar& grammar) {
  PlainRule plain = to_plain(rule, grammar.names());
  auto& features = std::get<PlainFeatures>(plain);
  features.clear();
  grammar.for_each_feature(
      rule, [&](std::string_view name, double value) { features.emplace_back(name, value); });
  return plain;
}

}  // namespace

void bind_shortlist(nb::module_& module) {
  nb::class_<Readout>(module, "KBestList", "The best derivations, kept in C++ until asked for.")
      .def(
          "__init__",
          [](Readout* self, const Hypergraph& forest, std::size_t count, bool distinct) {
            new (self) Readout(without_gil([&] { return read_best(forest, count, distinct); }));
          },
          "forest"_a, "count"_a, "distinct"_a, nb::keep_alive<1, 2>())
      .def_ro("scores", &Readout::scores)
      .def("words", &Readout::words, "number"_a)
      .def(
          "features",
          [](const Readout& self, const std::vector<std::size_t>& numbers) {
            auto [names, rows] = without_gil([&] { return self.features(numbers); });
            return std::tuple(std::move(names), to_numpy(std::move(rows)));
          },
          "numbers"_a)
      .def(
          "steps",
          [](const Readout& self, std::size_t number) {
            std::vector<std::tuple<PlainRule, Position, Position>> steps;
            for (const auto& [rules, option, span] : self.steps.at(number)) {
              steps.emplace_back(with_all_features(rules->rule(option), rules->grammar()),
                                 span.begin, span.end);
            }
            return steps;
          },
          "number"_a)
      .def(
          "aligned",
          [](const Readout& self, const Vocabulary& source, const Vocabulary& target) {
            auto yields = without_gil([&] { return aligned_yields(self, source, target); });
            return std::tuple(to_numpy(std::move(yields.source)),
                              to_numpy(std::move(yields.target)),
                              to_numpy_as<std::int32_t>(std::move(yields.links)));
          },
          "source"_a, "target"_a);
}

}  // namespace chiasm
