#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace chiasm {

using WordId = std::int32_t;

// Reserved in every vocabulary. No spelling finds them, so a user's "<s>" is a word like any other.
inline constexpr WordId kUnknown = 0;
inline constexpr WordId kSentenceStart = 1;
inline constexpr WordId kSentenceEnd = 2;
inline constexpr WordId kFirstWord = 3;

constexpr bool is_marker(WordId word) { return word == kSentenceStart || word == kSentenceEnd; }

// Numbers strings in the order they are first added.
class Vocabulary {
 public:
  Vocabulary();
  // Reads what `lines` gave.
  explicit Vocabulary(std::string_view lines);

  WordId add(std::string_view word);
  // kUnknown if the word was never added.
  WordId find(std::string_view word) const { return slots_[slot_of(word)]; }
  // Valid until the next `add`.
  std::string_view operator[](WordId id) const {
    return {text_.data() + starts_[id], starts_[id + 1] - starts_[id] - 1};
  }
  // Counts the reserved ids too.
  WordId size() const { return static_cast<WordId>(starts_.size()) - 1; }
  // The words from kFirstWord on, each followed by a newline.
  std::string_view lines() const { return std::string_view(text_).substr(starts_[kFirstWord]); }

 private:
  std::size_t slot_of(std::string_view word) const;
  WordId append(std::string_view word);

  std::string text_;
  std::vector<std::size_t> starts_{0};
  std::vector<WordId> slots_;  // Open addressing, at most half full; kUnknown marks a free slot.
};

}  // namespace chiasm
