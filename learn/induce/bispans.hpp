// The cells of a pair's chart, and the ways in which one is made of two others.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace chiasm::induction {

// A span of each sentence, ends exclusive. One of the two may be empty.
struct Bispan {
  std::uint8_t source_begin, source_end, target_begin, target_end;

  static Bispan of(int source_begin, int source_end, int target_begin, int target_end) {
    using Byte = std::uint8_t;
    return {Byte(source_begin), Byte(source_end), Byte(target_begin), Byte(target_end)};
  }
  int source_size() const { return source_end - source_begin; }
  int target_size() const { return target_end - target_begin; }
  int size() const { return source_size() + target_size(); }
  int longer_side() const { return std::max(source_size(), target_size()); }
  auto operator<=>(const Bispan&) const = default;
};

// Two cells in source order. If inverted, the second comes first in the target.
struct Split {
  int left, right;
  bool inverted;
};

// For each cell, its splits into two of the other cells. Parts must precede their wholes.
//
// A left part shares a corner with its whole, so only the cells at that corner are tried. With b
// cells for each source span, that is O(bn) tries for each of O(bn²) cells.
class Splits {
 public:
  explicit Splits(std::span<const Bispan> cells);

  std::span<const Split> operator[](int cell) const {
    return {splits_.data() + starts_[cell], splits_.data() + starts_[cell + 1]};
  }

 private:
  std::vector<Split> splits_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace chiasm::induction
