// The two layouts of a table's slots: whole n-grams, or n-grams squeezed into as few bytes as their
// ids need, with quantised scores. Either gives an `Ngram` for each id below its size.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "lm/ngram.hpp"

namespace chiasm {

using PlainSlots = std::span<const Ngram>;

// A quantised score is a whole number of steps above the lowest. 0 is one of them.
inline constexpr float kScoreStep = 1.0f / 256, kLowestScore = -14;

class QuantisedSlots {
 public:
  // In bits, for the fields of `Ngram` in their order. Each starts where the last ends.
  using Widths = std::array<unsigned, 8>;

  // The widths fit in a slot, which has 8 bytes or more. None is above 32.
  QuantisedSlots(std::span<const std::uint8_t> bytes, std::size_t slot_bytes, Widths widths)
      : bytes_(bytes.data()), slot_bytes_(slot_bytes), size_(bytes.size() / slot_bytes) {
    for (unsigned bit = 0, field = 0; field < widths.size(); bit += widths[field++]) {
      const unsigned byte = std::min<unsigned>(bit / 8, slot_bytes - 8);
      fields_[field] = {byte, bit - 8 * byte, (std::uint64_t{1} << widths[field]) - 1};
    }
  }

  std::size_t size() const { return size_; }
  const std::uint8_t* address(NgramId id) const { return bytes_ + id * slot_bytes_; }

  // It is inlined, so only the fields that a caller uses are read.
  [[gnu::always_inline]] Ngram operator[](NgramId id) const {
    const auto field = [&](int number) {
      std::uint64_t bits;
      std::memcpy(&bits, address(id) + fields_[number].byte, sizeof bits);
      return static_cast<std::uint32_t>(bits >> fields_[number].shift & fields_[number].mask);
    };
    const auto score = [&](int number) { return int(field(number)) * kScoreStep + kLowestScore; };
    return {field(0),
            WordId(field(1)),
            field(2),
            score(3),
            score(4),
            std::uint16_t(field(5)),
            std::uint8_t(field(6)),
            std::uint8_t(field(7))};
  }

 private:
  struct Field {
    unsigned byte, shift;
    std::uint64_t mask;
  };

  const std::uint8_t* bytes_;
  std::size_t slot_bytes_, size_;
  std::array<Field, 8> fields_;
};

inline const void* address_of(const PlainSlots& slots, NgramId id) { return slots.data() + id; }
inline const void* address_of(const QuantisedSlots& slots, NgramId id) { return slots.address(id); }

}  // namespace chiasm
