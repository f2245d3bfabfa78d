#include "eval/statistics.hpp"

#include <algorithm>

namespace chiasm {
namespace {

// Calls `visit(n - 1, hash)` on the n-grams at each position, longer and longer while it says true.
void for_each_ngram(const Units& units, int order, auto visit) {
  for (std::size_t start = 0; start < units.size(); ++start) {
    Hash ngram = 0;
    for (int n = 0; n < order && start + n < units.size(); ++n) {
      ngram = combine(ngram, units[start + n]);
      if (!visit(n, ngram)) break;
    }
  }
}

}  // namespace

Units words_of(std::string_view text) {
  Units words;
  for (std::size_t start = 0, end; start < text.size(); start = end + 1) {
    end = std::min(text.find(' ', start), text.size());
    words.push_back(hash_text(text.substr(start, end - start)));
  }
  return words;
}

Units characters_of(std::string_view text) {
  Units characters;
  for (unsigned char byte : text) {
    if (const bool continues = byte >> 6 == 2; continues && !characters.empty()) {
      characters.back() = characters.back() << 8 | byte;
    } else if (byte != ' ') {
      characters.push_back(byte + 1);
    }
  }
  return characters;
}

NgramMatcher::NgramMatcher(std::span<const Units> references, int order) : order_(order) {
  for (const Units& reference : references) {
    std::vector<int> counts(allowed_.size());
    for_each_ngram(reference, order, [&](int, Hash ngram) {
      const auto [number, is_new] = numbers_.try_emplace(ngram, allowed_.size());
      if (is_new) allowed_.push_back(0), counts.push_back(0);
      allowed_[number] = std::max(allowed_[number], ++counts[number]);
      return true;
    });
  }
}

void NgramMatcher::count_matches(const Units& translation, std::vector<std::int32_t>& out) {
  const auto matches = out.insert(out.end(), order_, 0);
  unclaimed_ = allowed_;
  for_each_ngram(translation, order_, [&](int n, Hash ngram) {
    const auto* number = numbers_.find(ngram);
    if (number) matches[n] += unclaimed_[*number]-- > 0;
    return number != nullptr;
  });
}

}  // namespace chiasm
