#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "base/prefetch.hpp"

namespace chiasm {

// A view of unsigned numbers that take `width` bits each, from 8 to 32, lowest bit first.
class PackedNumbers {
 public:
  PackedNumbers() = default;
  PackedNumbers(std::span<const std::uint8_t> bytes, unsigned width)
      : bytes_(bytes), size_(8 * bytes.size() / width), width_(width) {}

  // The bytes that hold the low bits of these numbers.
  static std::vector<std::uint8_t> pack(std::span<const std::uint32_t> numbers, unsigned width) {
    std::vector<std::uint8_t> bytes;
    std::uint64_t pending = 0;
    unsigned bits = 0;
    for (std::uint32_t number : numbers) {
      pending |= std::uint64_t{number & mask_of(width)} << bits;
      for (bits += width; bits >= 8; bits -= 8, pending >>= 8) bytes.push_back(pending);
    }
    if (bits > 0) bytes.push_back(pending);
    return bytes;
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::uint32_t mask() const { return mask_of(width_); }

  std::uint32_t operator[](std::size_t place) const {
    const std::size_t bit = (first_ + place) * width_, left = bytes_.size() - bit / 8;
    std::uint64_t bits = 0;
    if (left >= sizeof bits) [[likely]] {
      std::memcpy(&bits, &bytes_[bit / 8], sizeof bits);
    } else {
      std::memcpy(&bits, &bytes_[bit / 8], left);
    }
    return bits >> bit % 8 & mask();
  }

  PackedNumbers range(std::size_t begin, std::size_t end) const {
    PackedNumbers part = *this;
    part.first_ += begin, part.size_ = end - begin;
    return part;
  }

  void prefetch(std::size_t place) const {
    chiasm::prefetch(bytes_, (first_ + place) * width_ / 8);
  }

 private:
  static std::uint32_t mask_of(unsigned width) { return UINT32_MAX >> (32 - width); }

  std::span<const std::uint8_t> bytes_;
  std::size_t first_ = 0, size_ = 0;
  unsigned width_ = 32;
};

}  // namespace chiasm
