// The n-gram record that every part of this folder shares.
//
// A model is an array of these. It lists every prefix and every suffix of each of its n-grams, so
// an n-gram is named by its place in the array and spelled by following `context`. Place 0 is the
// empty n-gram, and the unigram of word w is at w + 1.
#pragma once

#include <cstdint>

#include "base/errors.hpp"
#include "base/hash.hpp"
#include "lm/language_model.hpp"

namespace chiasm {

// ngrams.py has the same layout as a NumPy type.
struct Ngram {
  NgramId context = kEmptyNgram;  // Without the last word.
  WordId word = kUnknown;         // The last word.
  NgramId suffix = kEmptyNgram;   // Without the first word.
  float log_prob = 0;
  float backoff = 0;
  // A Bloom filter of the words that extend it to the right. Most contexts have one or two, so
  // most failing look-ups end here, with no cache miss.
  std::uint16_t followers = 0;
  std::uint8_t order = 0;
  std::uint8_t extends_left = false;

  bool matters_as_context() const { return followers != 0 || backoff != 0; }
};
static_assert(sizeof(Ngram) == 24);

inline constexpr int kHighestOrder = UINT8_MAX;

constexpr NgramId unigram_of(WordId word) { return static_cast<NgramId>(word) + 1; }

constexpr std::uint16_t follower_bit(WordId word) {
  return static_cast<std::uint16_t>(1u << (word & 15));
}

// Where among `size` slots the search for an n-gram starts.
constexpr NgramId home_slot(NgramId context, WordId word, std::size_t size) {
  return static_cast<NgramId>((combine(0, pair_key(context, word)) >> 32) * size >> 32);
}

inline InputError damaged_model(const std::string& name) {
  return InputError(name + ": the language model is damaged. Copy or make it again.");
}

}  // namespace chiasm
