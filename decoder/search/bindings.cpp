#include "base/python.hpp"
#include "decoder/features/preferences.hpp"
#include "grammar/plain_rule.hpp"

namespace chiasm {

void bind_search(nb::module_& module) {
  nb::class_<KBestList>(module, "KBestList")
      .def(nb::init<const Hypergraph&, std::size_t, bool>(), "forest"_a, "count"_a, "distinct"_a,
           nb::keep_alive<1, 2>(), WithoutGil())
      .def(nb::init<KBestList, const KBestList&>(), "first"_a, "second"_a, nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 3>())
      .def_ro("scores", &KBestList::scores)
      .def("words", &KBestList::words, "rank"_a)
      .def("links", &KBestList::links, "rank"_a)
      .def("placements", &KBestList::placements, "rank"_a)
      .def(
          "features",
          [](const KBestList& self, const std::vector<std::size_t>& ranks) {
            auto [names, rows] = without_gil([&] { return self.features(ranks); });
            return std::tuple(std::move(names), to_numpy(std::move(rows)));
          },
          "ranks"_a)
      .def(
          "steps",
          [](const KBestList& self, std::size_t rank) {
            std::vector<std::tuple<PlainRule, std::string_view, Position, Position>> steps;
            for (const auto& [rule, grammar, span, placements, end] : self.steps.at(rank)) {
              steps.emplace_back(grammar->plain(rule), grammar->settings().origin, span.begin,
                                 span.end);
            }
            return steps;
          },
          "rank"_a)
      .def(
          "labels",
          [](const KBestList& self, std::size_t rank) {
            return Preferences().labels(self.steps.at(rank));
          },
          "rank"_a)
      .def(
          "label_matches",
          [](const KBestList& self, const std::vector<std::size_t>& ranks) {
            Preferences preferences;
            std::vector<double> matches;
            for (std::size_t rank : ranks)
              matches.push_back(preferences.match(self.steps.at(rank)));
            return matches;
          },
          "ranks"_a, WithoutGil())
      .def(
          "aligned",
          [](const KBestList& self, const Vocabulary& source, const Vocabulary& target) {
            auto yields = without_gil([&] { return self.aligned(source, target); });
            return std::tuple(to_numpy(std::move(yields.source)),
                              to_numpy(std::move(yields.target)),
                              to_numpy_as<std::int32_t>(std::move(yields.links)));
          },
          "source"_a, "target"_a);
}

}  // namespace chiasm
