
#include <cmath>

#include "base/python.hpp"
#include "learn/induce/mixture.hpp"
#include "learn/induce/sampler.hpp"

namespace chiasm::induction {
namespace {

using Ints = ArrayIn<std::int32_t>;
using Doubles = ArrayIn<double>;

template <class Item>
std::vector<Item> copied(std::span<const Item> items) {
  return {items.begin(), items.end()};
}

// The rows end to end, and where each starts.
template <class Element, class Rows, class Row>
auto flattened(const Rows& rows, Row row_of) {
  std::vector<std::ranges::range_value_t<decltype(row_of(rows[0]))>> items;
  std::vector<std::int64_t> starts{0};
  for (const auto& row : rows) {
    std::ranges::copy(row_of(row), std::back_inserter(items));
    starts.push_back(std::ssize(items));
  }
  return std::pair(to_numpy_as<Element>(std::move(items)), to_numpy(std::move(starts)));
}

// For these pairs: the log total of each, the rules' expected counts and the leaves'.
auto expect(const Space& space, const Doubles& weights, int first, int end) {
  std::vector<double> log_totals, rules(space.first_phrase() * space.labels), leaves;
  without_gil([&] {
    for (int pair = first; pair < end; ++pair) {
      const Chart chart(space, pair, [&](int event) { return weights.data()[event]; });
      const std::size_t size = space.pairs[pair].leaves.size() * space.labels;
      leaves.resize(leaves.size() + size);
      log_totals.push_back(chart.log_total());
      if (std::isfinite(log_totals.back())) chart.expect(rules, std::span(leaves).last(size));
    }
  });
  return std::tuple(to_numpy(std::move(log_totals)), to_numpy(std::move(rules)),
                    to_numpy(std::move(leaves)));
}

void bind_space(nb::module_& module) {
  nb::class_<Draft>(module, "PairDraft")
      .def(
          "__init__",
          [](Draft* self, const Ints& source, const Ints& target, const AlignmentModel& aligner,
             const Doubles& lengths, int beam) {
            const Base base{aligner, int(lengths.shape(0)) - 1, view(lengths)};
            new (self) Draft(draft_pair(view(source), view(target), base, beam));
          },
          "source"_a, "target"_a, "aligner"_a, "lengths"_a, "beam"_a, WithoutGil());

  nb::class_<Space>(module, "InductionSpace")
      .def(
          "__init__",
          [](Space* self, int labels, const Ints& bodies) {
            new (self) Space(labels, copied(view_as<Body>(bodies)));
          },
          "labels"_a, "bodies"_a)
      .def("add", &Space::add, "draft"_a)
      .def("phrase_bases",
           [](const Space& self) { return to_numpy(std::vector(self.phrase_bases)); })
      .def("leaves",
           [](const Space& self) {
             return flattened<std::int32_t>(
                 self.pairs, [](const Space::Pair& pair) { return std::span(pair.leaves); });
           })
      .def("cells",
           [](const Space& self) {
             return flattened<std::uint8_t>(
                 self.pairs, [](const Space::Pair& pair) { return std::span(pair.cells); });
           })
      .def("expect", &expect, "weights"_a, "first"_a, "end"_a);
}

void bind_sampler(nb::module_& module) {
  nb::class_<Proposal>(module, "Proposal");
  nb::class_<Sampler>(module, "DerivationSampler")
      .def(
          "__init__",
          [](Sampler* self, const Space& space, const Ints& groups, const Doubles& base,
             const Doubles& concentrations, const Ints& steps,
             const ArrayIn<std::int64_t>& starts) {
            std::vector<Derivation> derivations;
            const auto first = view_as<Step>(steps).begin();
            for (std::size_t pair = 0; pair < space.pairs.size(); ++pair)
              derivations.emplace_back(first + view(starts)[pair], first + view(starts)[pair + 1]);
            const Prior prior{view(groups), view(base), copied(view(concentrations))};
            new (self) Sampler(space, prior, std::move(derivations));
          },
          "space"_a, "groups"_a.noconvert(), "base"_a.noconvert(), "concentrations"_a, "steps"_a,
          "starts"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
      .def(
          "withdraw", [](Sampler& self, const std::vector<int>& batch) { self.withdraw(batch); },
          "batch"_a)
      .def("propose", &Sampler::propose, "pair"_a, "seed"_a, WithoutGil())
      .def("settle", &Sampler::settle, "proposals"_a)
      .def("derivations", [](const Sampler& self) {
        return flattened<std::int32_t>(self.derivations(),
                                       [](const Derivation& steps) { return std::span(steps); });
      });
}

void bind_mixture(nb::module_& module) {
  nb::class_<Mixture>(module, "Mixture")
      .def(nb::init<int, int, int, float, float>(), "phrases"_a, "contexts"_a, "labels"_a,
           "phrase_prior"_a, "context_prior"_a)
      .def(
          "sample",
          [](const Mixture& self, const Ints& edges, int sweeps, Hash seed) {
            return to_numpy(
                without_gil([&] { return self.sample(view_as<Edge>(edges), sweeps, seed); }));
          },
          "edges"_a, "sweeps"_a, "seed"_a);
}

}  // namespace
}  // namespace chiasm::induction

namespace chiasm {

void bind_induction(nb::module_& module) {
  induction::bind_space(module);
  induction::bind_sampler(module);
  induction::bind_mixture(module);
}

}  // namespace chiasm
