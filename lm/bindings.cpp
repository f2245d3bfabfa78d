#include <nanobind/operators.h>

#include "base/python.hpp"
#include "lm/arpa.hpp"
#include "lm/lazy_model.hpp"
#include "lm/table.hpp"

namespace chiasm {
namespace {

// N-grams cross as their bytes.
using Bytes = ArrayIn<std::uint8_t>;
template <class T>
using Writable = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

std::pair<float, State> as_pair(Scored scored) { return {scored.log_prob, scored.state}; }

void bind_models(nb::module_& module) {
  nb::class_<State>(module, "LmState", "What a fragment's neighbours can depend on.")
      .def(nb::init<>())
      .def(nb::self == nb::self, nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__",
           [](State self) { return combine(self.closed, pair_key(self.left, self.right)); });

  nb::class_<LanguageModel>(module, "LanguageModel", "Scores fragments of a sentence in log10.")
      .def("word_id", &LanguageModel::word_id, "word"_a)
      .def("sentence_start", &LanguageModel::sentence_start)
      .def(
          "fragment",
          [](const LanguageModel& self, WordId word) { return as_pair(self.fragment(word)); },
          "word"_a)
      .def(
          "join",
          [](const LanguageModel& self, State first, State second) {
            return as_pair(self.join(first, second));
          },
          "first"_a, "second"_a);

  nb::class_<NgramTable, LanguageModel>(module, "NgramTable")
      .def(
          "__init__",
          [](NgramTable* self, const Vocabulary& vocabulary, Bytes slots, std::string name) {
            new (self) NgramTable(vocabulary, view_as<Ngram>(slots), std::move(name));
          },
          "vocabulary"_a, "slots"_a.noconvert(), "name"_a, nb::keep_alive<1, 2>(),
          nb::keep_alive<1, 3>())
      .def(
          "__init__",
          [](NgramTable* self, const Vocabulary& vocabulary, Bytes slots, std::size_t slot_bytes,
             QuantisedSlots::Widths widths, std::string name) {
            new (self) NgramTable(vocabulary, QuantisedSlots(view(slots), slot_bytes, widths),
                                  std::move(name));
          },
          "vocabulary"_a, "slots"_a.noconvert(), "slot_bytes"_a, "widths"_a, "name"_a,
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>());

  nb::class_<LazyModel, LanguageModel>(module, "LazyModel")
      .def(nb::init<int, LazyModel::LookUp>(), "order"_a, "look_up"_a)
      .def_prop_ro("order", &LazyModel::order);

  module.def(
      "fill_slots",
      [](Bytes ngrams, NgramId first_id, int order, WordId vocabulary_size,
         Writable<NgramId> slot_of, Writable<std::uint8_t> slots) {
        fill_slots(view_as<Ngram>(ngrams), first_id, order, vocabulary_size,
                   {slot_of.data(), slot_of.size()},
                   {reinterpret_cast<Ngram*>(slots.data()), slots.size() / sizeof(Ngram)});
      },
      "ngrams"_a, "first_id"_a, "order"_a, "vocabulary_size"_a, "slot_of"_a.noconvert(),
      "slots"_a.noconvert(), WithoutGil());
}

void bind_arpa(nb::module_& module) {
  nb::class_<ArpaReader>(module, "ArpaReader")
      .def(nb::init<Vocabulary&, std::string>(), "vocabulary"_a, "name"_a, nb::keep_alive<1, 2>())
      .def("read", &ArpaReader::read, "block"_a, WithoutGil())
      .def("finish", &ArpaReader::finish)
      .def("floor_scores", &ArpaReader::floor_scores, WithoutGil())
      .def_prop_ro("order", &ArpaReader::order)
      .def_prop_ro("lists_unknown", &ArpaReader::lists_unknown)
      .def("release", [](ArpaReader& self) { return to_numpy_as<std::uint8_t>(self.release()); });

  module.def(
      "arpa_lines",
      [](const Vocabulary& vocabulary, Bytes ngrams, std::size_t begin, std::size_t end, int order,
         bool with_backoff, const std::string& name) {
        const std::string lines = without_gil([&] {
          return arpa_lines(vocabulary, view_as<Ngram>(ngrams), begin, end, order, with_backoff,
                            name);
        });
        return nb::bytes(lines.data(), lines.size());
      },
      "vocabulary"_a, "ngrams"_a, "begin"_a, "end"_a, "order"_a, "with_backoff"_a, "name"_a);
}

}  // namespace

void bind_lm(nb::module_& module) {
  module.attr("SCORE_STEP") = kScoreStep;
  module.attr("LOWEST_SCORE") = kLowestScore;
  module.attr("HIGHEST_ORDER") = kHighestOrder;
  bind_models(module);
  bind_arpa(module);
}

}  // namespace chiasm
