#include "base/vocabulary.hpp"

#include <algorithm>
#include <bit>

#include "base/hash.hpp"

namespace chiasm {

Vocabulary::Vocabulary() : slots_(16, kUnknown) {
  for (auto reserved : {"<unk>", "<s>", "</s>"}) append(reserved);
}

Vocabulary::Vocabulary(std::string_view lines) : Vocabulary() {
  const std::size_t words = starts_.size() + std::ranges::count(lines, '\n');
  slots_.resize(std::bit_ceil(2 * words), kUnknown);  // Growing would hash each word again.
  for (std::size_t end; (end = lines.find('\n')) != lines.npos; lines.remove_prefix(end + 1)) {
    add(lines.substr(0, end));
  }
}

WordId Vocabulary::add(std::string_view word) {
  const std::size_t slot = slot_of(word);
  if (slots_[slot] != kUnknown) return slots_[slot];
  const WordId id = slots_[slot] = append(word);
  if (2 * starts_.size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), kUnknown);
    for (WordId old = kFirstWord; old < size(); ++old) slots_[slot_of((*this)[old])] = old;
  }
  return id;
}

std::size_t Vocabulary::slot_of(std::string_view word) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash_text(word) & mask;
  while (slots_[slot] != kUnknown && (*this)[slots_[slot]] != word) slot = (slot + 1) & mask;
  return slot;
}

WordId Vocabulary::append(std::string_view word) {
  text_.append(word).push_back('\n');
  starts_.push_back(text_.size());
  return size() - 1;
}

}  // namespace chiasm
