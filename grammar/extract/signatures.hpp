// A Bloom filter of words for each of many places, stored as bit slices (Roberts 1979, "Partial-
// Match Retrieval via the Method of Superimposed Codes"), so that 64 places are tested at once.
// Invariant: a place that was given a word is never ruled out for it.
#pragma once

#include <array>

#include "base/arena.hpp"
#include "base/hash.hpp"
#include "base/vocabulary.hpp"

namespace chiasm {

class Signatures {
 public:
  static constexpr std::size_t kBlock = 64;  // Places, one for each bit of a mask.

  Signatures(std::size_t places, Arena& arena)
      : blocks_((places + kBlock - 1) / kBlock),
        slices_(arena.make<std::uint64_t>(kBits * blocks_)) {}

  Signatures copy_to(Arena& arena) const {
    Signatures copy = *this;
    copy.slices_ = arena.copy(slices_);
    return copy;
  }

  std::size_t blocks() const { return blocks_; }

  void add(std::size_t place, WordId word) {
    for (std::size_t bit : bits_of(word)) {
      slices_[bit * blocks_ + place / kBlock] |= std::uint64_t{1} << place % kBlock;
    }
  }

  // The places of a block that may have the word, the first in the lowest bit.
  std::uint64_t may_hold(std::size_t block, WordId word) const {
    const auto [one, other] = bits_of(word);
    return slices_[one * blocks_ + block] & slices_[other * blocks_ + block];
  }

 private:
  static constexpr std::size_t kBits = 256;

  static std::array<std::uint64_t, 2> bits_of(WordId word) {
    const std::uint64_t hash = word * kGoldenRatio;
    return {hash >> 56, (hash >> 40) % kBits};
  }

  std::size_t blocks_;
  std::span<std::uint64_t> slices_;
};

}  // namespace chiasm
