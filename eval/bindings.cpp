
#include <bit>

#include "base/python.hpp"
#include "eval/bleu.hpp"

namespace chiasm {

void bind_eval(nb::module_& module) {
  using Sentences = std::vector<BleuReferences::Tokens>;
  constexpr std::size_t kWidth = sizeof(BleuTotals) / sizeof(double);

  module.attr("BLEU_STATISTICS") = kWidth;
  module.def(
      "bleu_statistics",
      [](const Sentences& translations, const Sentences& references) {
        std::vector<BleuStatistics> rows;
        without_gil([&] {
          const BleuReferences scorer(references);
          for (const auto& translation : translations)
            rows.push_back(scorer.statistics(translation));
        });
        return to_numpy_as<std::int32_t>(std::move(rows));
      },
      "translations"_a, "references"_a);
  module.def(
      "bleu",
      [](std::array<double, kWidth> totals) { return bleu(std::bit_cast<BleuTotals>(totals)); },
      "totals"_a);
}

}  // namespace chiasm
