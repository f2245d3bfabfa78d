
#include <algorithm>

#include "base/python.hpp"
#include "corpus/align/beads.hpp"
#include "corpus/align/hmm.hpp"
#include "corpus/align/model.hpp"

namespace chiasm {
namespace {

// Calls `visit` on each pair of sentences, without the GIL. Each ends in kSentenceEnd.
template <class Visit>
void for_each_pair(const ArrayIn<WordId>& source, const ArrayIn<WordId>& target, Visit visit) {
  auto take_sentence = [](std::span<const WordId>& words) {
    const std::span sentence(words.begin(), std::ranges::find(words, kSentenceEnd));
    words = words.subspan(sentence.size() + 1);
    return sentence;
  };
  nb::gil_scoped_release release;
  for (auto sources = view(source), targets = view(target); !sources.empty();)
    visit(take_sentence(sources), take_sentence(targets));
}

Matrix to_matrix(const ArrayIn<float>& array) {
  Matrix matrix(array.shape(0), array.shape(1));
  std::ranges::copy(view(array), matrix.cells().begin());
  return matrix;
}

void bind_pair_table(nb::module_& module) {
  nb::class_<PairTable>(module, "PairTable")
      .def(nb::init<>())
      .def(
          "add",
          [](PairTable& self, ArrayIn<WordId> sources, ArrayIn<WordId> targets,
             ArrayIn<float> counts) {
            for (std::size_t k = 0; k < counts.size(); ++k)
              self.add(sources.data()[k], targets.data()[k], counts.data()[k]);
          },
          "sources"_a, "targets"_a, "counts"_a, WithoutGil())
      .def(
          "find",
          [](const PairTable& self, ArrayIn<WordId> sources, ArrayIn<WordId> targets) {
            std::vector<float> counts(sources.size());
            for (std::size_t k = 0; k < counts.size(); ++k)
              counts[k] = self[sources.data()[k]].count(targets.data()[k]);
            return to_numpy(std::move(counts));
          },
          "sources"_a, "targets"_a)
      .def("to_arrays", [](const PairTable& self) {
        std::vector<WordId> sources, targets;
        std::vector<float> counts;
        self.for_each([&](WordId source, WordId target, float count) {
          sources.push_back(source);
          targets.push_back(target);
          counts.push_back(count);
        });
        return std::tuple(to_numpy(std::move(sources)), to_numpy(std::move(targets)),
                          to_numpy(std::move(counts)));
      });
}

void bind_model(nb::module_& module) {
  module.attr("FAR_JUMP") = kFarJump;

  nb::class_<SideParameters>(module, "SideParameters")
      .def(
          "__init__",
          [](SideParameters* self, ArrayIn<std::uint8_t> words, ArrayIn<float> jumps) {
            new (self) SideParameters{view_as<WordParameters>(words), view(jumps)};
          },
          "words"_a.noconvert(), "jumps"_a.noconvert(), nb::keep_alive<1, 2>(),
          nb::keep_alive<1, 3>());

  nb::class_<AlignmentModel>(module, "AlignmentModel")
      .def(nb::init<const PairTable&, const PairTable&, SideParameters, SideParameters>(),
           "word_links"_a, "stem_links"_a, "source"_a, "target"_a, nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>())
      .def(
          "expect",
          [](const AlignmentModel& self, ArrayIn<WordId> source, ArrayIn<WordId> target) {
            Expectations counts;
            for_each_pair(source, target, [&](auto source_words, auto target_words) {
              self.expect(source_words, target_words, counts);
            });
            return std::tuple(std::move(counts.links), to_numpy(std::move(counts.source_jumps)),
                              to_numpy(std::move(counts.target_jumps)));
          },
          "source"_a, "target"_a)
      .def(
          "align",
          [](const AlignmentModel& self, ArrayIn<WordId> source, ArrayIn<WordId> target,
             Heuristic heuristic) {
            std::vector<WordLink> links;
            std::vector<std::int64_t> sizes;
            for_each_pair(source, target, [&](auto source_words, auto target_words) {
              const auto found = self.align(source_words, target_words, heuristic);
              links.insert(links.end(), found.begin(), found.end());
              sizes.push_back(std::ssize(found));
            });
            return std::pair(to_numpy_as<std::int32_t>(std::move(links)),
                             to_numpy(std::move(sizes)));
          },
          "source"_a, "target"_a, "heuristic"_a);
}

void bind_beads(nb::module_& module) {
  using Offsets = ArrayIn<std::int64_t>;
  using Sentences = std::pair<ArrayIn<WordId>, Offsets>;
  module.def(
      "best_beads",
      [](Offsets firsts, Offsets starts, ArrayIn<std::int32_t> shapes, ArrayIn<float> scores,
         float run_bonus) {
        auto path = without_gil([&] {
          return best_beads({view(firsts), view(starts)}, view_as<BeadShape>(shapes), view(scores),
                            run_bonus);
        });
        return std::pair(to_numpy(std::move(path.shapes)), to_numpy(std::move(path.posteriors)));
      },
      "firsts"_a, "starts"_a, "shapes"_a, "scores"_a, "run_bonus"_a);
  module.def(
      "model1_evidence",
      [](Offsets firsts, Offsets starts, Sentences given, Sentences emitted, Offsets rows,
         ArrayIn<WordId> words, ArrayIn<float> ratios, ArrayIn<float> unknown, int longest) {
        const Translations table{view(rows), view(words), view(ratios), view(unknown)};
        return to_numpy(without_gil([&] {
          return model1_evidence({view(firsts), view(starts)},
                                 {view(given.first), view(given.second)},
                                 {view(emitted.first), view(emitted.second)}, table, longest);
        }));
      },
      "firsts"_a, "starts"_a, "given"_a, "emitted"_a, "rows"_a, "words"_a, "ratios"_a, "unknown"_a,
      "longest"_a);
}

// These steps are bound so that the tests can compare them with brute force.
void bind_steps(nb::module_& module) {
  auto flat = [](Matrix matrix) {
    return to_numpy(std::vector(matrix.cells().begin(), matrix.cells().end()));
  };
  module.def(
      "forward_backward",
      [flat](ArrayIn<float> emissions, ArrayIn<float> transitions) {
        const auto [links, jumps] = forward_backward(to_matrix(emissions), to_matrix(transitions));
        return std::pair(flat(links), flat(jumps));
      },
      "emissions"_a, "transitions"_a);
  module.def(
      "symmetrize",
      [](const std::vector<int>& forward, const std::vector<int>& reverse, Heuristic heuristic) {
        return to_numpy_as<std::int32_t>(symmetrize(forward, reverse, heuristic));
      },
      "forward"_a, "reverse"_a, "heuristic"_a);
}

}  // namespace

void bind_alignment(nb::module_& module) {
  nb::enum_<Heuristic>(module, "Heuristic")
      .value("GROW_DIAG_FINAL_AND", Heuristic::kGrowDiagFinalAnd)
      .value("GROW_DIAG_FINAL", Heuristic::kGrowDiagFinal)
      .value("GROW_DIAG", Heuristic::kGrowDiag)
      .value("INTERSECTION", Heuristic::kIntersection)
      .value("UNION", Heuristic::kUnion)
      .value("FORWARD", Heuristic::kForward)
      .value("REVERSE", Heuristic::kReverse);
  bind_pair_table(module);
  bind_model(module);
  bind_beads(module);
  bind_steps(module);
}

}  // namespace chiasm
