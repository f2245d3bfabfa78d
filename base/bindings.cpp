
#include "base/errors.hpp"
#include "base/interrupts.hpp"
#include "base/python.hpp"
#include "base/vocabulary.hpp"

namespace chiasm {

void bind_base(nb::module_& module) {
  nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  nb::exception<TooLarge>(module, "TooLarge", input_error);

  module.def("set_main_thread", &set_main_thread, "ident"_a);
  nb::class_<Cancellation>(module, "Cancellation")
      .def(nb::init<>())
      .def("watch", &Cancellation::watch)
      .def("cancel", &Cancellation::cancel);

  module.attr("UNKNOWN") = kUnknown;
  module.attr("SENTENCE_START") = kSentenceStart;
  module.attr("SENTENCE_END") = kSentenceEnd;
  module.attr("FIRST_WORD") = kFirstWord;

  nb::class_<Vocabulary>(module, "Vocabulary")
      .def(nb::init<>())
      .def(
          "__init__",
          [](Vocabulary* self, ArrayIn<std::uint8_t> stored) {
            const std::string_view lines(view_as<char>(stored).data(), stored.size());
            // Bytes that are not UTF-8 raise a ValueError now, and not when a word is spelled.
            nb::bytes(lines.data(), lines.size()).attr("decode")();
            new (self) Vocabulary(lines);
          },
          "stored"_a)
      .def("to_array",
           [](const Vocabulary& self) {
             return to_numpy(std::vector<std::uint8_t>(self.lines().begin(), self.lines().end()));
           })
      .def("add", &Vocabulary::add, "word"_a)
      .def(
          "add_all",
          [](Vocabulary& self, const std::vector<std::string_view>& words) {
            std::vector<WordId> ids;
            for (auto word : words) ids.push_back(self.add(word));
            return ids;
          },
          "words"_a)
      .def("find", &Vocabulary::find, "word"_a)
      .def("__len__", &Vocabulary::size)
      .def("__getitem__", [](const Vocabulary& self, WordId id) {
        if (id < 0 || id >= self.size()) throw nb::index_error();
        return self[id];
      });
}

}  // namespace chiasm
