#include "learn/induce/bispans.hpp"

#include <bit>

#include "base/flat_map.hpp"

namespace chiasm::induction {
namespace {

// What is left of `whole` after `left`, its first part in the source.
Bispan remainder(Bispan whole, Bispan left, bool inverted) {
  whole.source_begin = left.source_end;
  if (inverted) {
    whole.target_end = left.target_begin;
  } else {
    whole.target_begin = left.target_end;
  }
  return whole;
}

}  // namespace

Splits::Splits(std::span<const Bispan> cells) {
  const int rows = cells.back().source_end + 1, columns = cells.back().target_end + 1;
  const auto corner = [&](Bispan span, bool inverted) {
    const int column = inverted ? span.target_end : span.target_begin;
    return 2 * (span.source_begin * columns + column) + inverted;
  };
  const auto key = [](Bispan span) { return std::bit_cast<std::uint32_t>(span); };

  // The cells so far at each corner, as a list: the latest, and for each the one before it.
  std::vector<int> latest(2 * rows * columns, -1), before(2 * cells.size());
  FlatMap<int> numbers;
  for (int cell = 0; cell < std::ssize(cells); ++cell) {
    const Bispan whole = cells[cell];
    for (const bool inverted : {false, true}) {
      int& first = latest[corner(whole, inverted)];
      for (int left = first; left >= 0; left = before[2 * left + inverted]) {
        const Bispan part = cells[left];
        if (part.source_end > whole.source_end || part.target_size() > whole.target_size())
          continue;
        if (const int* right = numbers.find(key(remainder(whole, part, inverted))))
          splits_.push_back({left, *right, inverted});
      }
      before[2 * cell + inverted] = std::exchange(first, cell);
    }
    numbers.try_emplace(key(whole), cell);
    starts_.push_back(splits_.size());
  }
}

}  // namespace chiasm::induction
