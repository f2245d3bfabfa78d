#include "base/python.hpp"
#include "eval/statistics.hpp"

namespace chiasm {

void bind_eval(nb::module_& module) {
  using Texts = std::vector<std::string_view>;
  module.def(
      "ngram_matches",
      [](const Texts& translations, const Texts& references, int order, bool of_characters) {
        return to_numpy(without_gil([&] {
          const auto units_of = of_characters ? characters_of : words_of;
          std::vector<Units> wanted;
          for (auto reference : references) wanted.push_back(units_of(reference));
          NgramMatcher matcher(wanted, order);
          std::vector<std::int32_t> rows;
          for (auto translation : translations) {
            const Units units = units_of(translation);
            rows.push_back(units.size());
            matcher.count_matches(units, rows);
          }
          return rows;
        }));
      },
      "translations"_a, "references"_a, "order"_a, "of_characters"_a,
      "A row for each translation: its length, and its matches of each order.");
}

}  // namespace chiasm
