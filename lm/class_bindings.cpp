
#include "base/python.hpp"
#include "lm/class_model.hpp"
#include "lm/exchange.hpp"

namespace chiasm {

void bind_classes(nb::module_& module) {
  module.def(
      "exchange",
      [](ArrayIn<std::int32_t> bigrams, ArrayIn<WordId> words, ArrayIn<WordId> class_of,
         WordId classes, int sweeps) {
        const auto start = view(class_of);
        return to_numpy(without_gil([&] {
          return exchange(view_as<Bigram>(bigrams), view(words), {start.begin(), start.end()},
                          classes, sweeps);
        }));
      },
      "bigrams"_a, "words"_a, "class_of"_a, "classes"_a, "sweeps"_a);

  nb::class_<ClassModel, LanguageModel>(module, "ClassModel")
      .def(
          "__init__",
          [](ClassModel* self, std::shared_ptr<const LanguageModel> ngrams, const Vocabulary& words,
             ArrayIn<std::uint8_t> members) {
            new (self) ClassModel(std::move(ngrams), words, view_as<ClassModel::Member>(members));
          },
          "ngrams"_a, "words"_a, "members"_a.noconvert(), nb::keep_alive<1, 3>(),
          nb::keep_alive<1, 4>());
}

}  // namespace chiasm
