// The n-gram statistics of BLEU and chrF, for the inner loops that sacreBLEU is too slow for.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/flat_map.hpp"
#include "base/hash.hpp"

namespace chiasm {

// A text as the hashes of its words, or of its characters.
using Units = std::vector<Hash>;

// The parts between single spaces.
Units words_of(std::string_view text);
// The code points of UTF-8 text, apart from spaces.
Units characters_of(std::string_view text);

// The n-grams of one sentence's references, ready to be matched by many translations.
class NgramMatcher {
 public:
  // An n-gram may be matched as often as any one reference has it.
  NgramMatcher(std::span<const Units> references, int order);

  // Appends how many n-grams of each order match.
  void count_matches(const Units& translation, std::vector<std::int32_t>& out);

 private:
  const int order_;
  FlatMap<std::uint32_t> numbers_;
  std::vector<int> allowed_, unclaimed_;  // By the n-gram's number.
};

}  // namespace chiasm
