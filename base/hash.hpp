// Hashes that are the same on every platform, since stored tables depend on them.
#pragma once

#include <cstdint>
#include <string_view>

namespace chiasm {

using Hash = std::uint64_t;

// 2^64 over the golden ratio. Multiplying by it spreads a number over the high bits.
inline constexpr Hash kGoldenRatio = 0x9e3779b97f4a7c15;

// Fibonacci hashing, into a table of 2^bits slots.
constexpr std::size_t home_slot(std::uint64_t key, int bits) {
  return key * kGoldenRatio >> (64 - bits);
}

// Folds one more value into a hash. Every bit of the result depends on every bit of both.
constexpr Hash combine(Hash hash, std::uint64_t value) {
  hash = (hash ^ value) * kGoldenRatio + 0x632be59bd9b4e019;
  hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93;
  return hash ^ (hash >> 32);
}

// Two 32-bit values as one key.
constexpr std::uint64_t pair_key(std::uint32_t high, std::uint32_t low) {
  return std::uint64_t{high} << 32 | low;
}

constexpr Hash hash_text(std::string_view text) {
  Hash hash = 0xcbf29ce484222325;  // FNV-1a
  for (unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return combine(hash, text.size());
}

template <class Range>
constexpr Hash hash_range(const Range& values, Hash hash = 0) {
  for (auto value : values) hash = combine(hash, static_cast<std::uint32_t>(value));
  return hash;
}

}  // namespace chiasm
