// What the search needs of an n-gram model.
//
// The search builds strings from the inside out, so it scores *fragments*: a word by `fragment`,
// and two fragments side by side by `join`. Join is associative, State{} is its identity, and
//   sentence_start · w1 · … · wn · fragment(kSentenceEnd)
// adds up to log10 P(w1 … wn </s> | <s>), however it is bracketed. Models are const and may be
// shared between threads.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/vocabulary.hpp"

namespace chiasm {

// Names an n-gram of one model. Below 2^31.
using NgramId = std::uint32_t;
inline constexpr NgramId kEmptyNgram = 0;

// All that a fragment's neighbours can depend on (Heafield et al. 2011, "Left Language Model State
// for Syntactic Machine Translation"). Fragments with equal states are interchangeable.
struct State {
  // The longest prefix that is an n-gram with some extension to the left. Its score is provisional.
  NgramId left : 31 = kEmptyNgram;
  // Whether anything lies beyond `left`. If not, `left` is the whole fragment and implies `right`.
  NgramId closed : 1 = false;
  // The longest suffix that can still matter as context.
  NgramId right = kEmptyNgram;

  bool operator==(const State&) const = default;
};

struct Scored {
  float log_prob;
  State state;
};

class LanguageModel {
 public:
  virtual ~LanguageModel() = default;

  // kUnknown for a word that the model lacks.
  virtual WordId word_id(std::string_view word) const = 0;
  // One word, kUnknown or kSentenceEnd, with no context.
  virtual Scored fragment(WordId word) const = 0;
  // The context <s>, which is closed and costs nothing.
  virtual State sentence_start() const = 0;
  // The state of the two fragments side by side, and what to add to the sum of their scores.
  // The addition does not depend on `first.left` if `first` is closed, nor ever on `second.right`.
  // The result's `left` is `first`'s if that is closed, and its `right` is `second`'s if that is.
  virtual Scored join(State first, State second) const = 0;
};

}  // namespace chiasm
