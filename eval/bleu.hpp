// BLEU (Papineni et al. 2002) on tokens, for the inner loops that sacreBLEU is too slow for.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/hash.hpp"

namespace chiasm {

inline constexpr int kBleuOrder = 4;

// All that BLEU needs to know of a translation, in sacreBLEU's order. They add up over sentences.
template <class Count>
struct BleuCounts {
  Count length = 0;
  Count reference_length = 0;
  std::array<Count, kBleuOrder> matches{};
  std::array<Count, kBleuOrder> ngrams{};

  template <class Other>
  void add(const BleuCounts<Other>& other, Count times = 1) {
    length += times * other.length;
    reference_length += times * other.reference_length;
    for (int n = 0; n < kBleuOrder; ++n) {
      matches[n] += times * other.matches[n];
      ngrams[n] += times * other.ngrams[n];
    }
  }
};

using BleuStatistics = BleuCounts<std::int32_t>;
using BleuTotals = BleuCounts<double>;

// From 0 to 100, with sacreBLEU's default smoothing.
double bleu(const BleuTotals& totals);

// The references of one sentence, ready to score many translations.
class BleuReferences {
 public:
  using Tokens = std::vector<std::string_view>;

  explicit BleuReferences(std::span<const Tokens> references);

  BleuStatistics statistics(const Tokens& translation) const;

 private:
  std::int32_t closest_length(std::int32_t length) const;

  std::unordered_map<Hash, std::size_t> ngram_numbers_;
  std::vector<int> allowed_;  // By n-gram number: the most times that any one reference has it.
  std::vector<std::int32_t> lengths_;
};

}  // namespace chiasm
