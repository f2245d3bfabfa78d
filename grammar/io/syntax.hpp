// Distinguishes words from syntax in a grammar file.
#pragma once

#include <optional>
#include <string_view>

#include "base/fields.hpp"

namespace chiasm {

enum class Syntax { kCdec, kJoshua, kMoses };

inline constexpr std::string_view kSeparator = "|||";
// The least log probability that Moses gives a score.
inline constexpr double kMosesFloor = -100;

// What stands in the brackets of `[X]`, `[X,2]` or `[2]`.
struct Bracketed {
  std::string_view label;
  std::optional<int> index;
};

// Whether each comma is a tag, as in `NP+,` or `,+CC`, and not a word's own, as in `1,2`.
inline bool has_only_comma_tags(std::string_view label) {
  const auto is_edge = [&](std::size_t i) {
    return i >= label.size() || std::string_view("+/\\:._-$").find(label[i]) != label.npos;
  };
  for (std::size_t i = 0; i < label.size(); ++i) {
    if (label[i] == ',' && !(is_edge(i - 1) && is_edge(i + 1))) return false;
  }
  return true;
}

// Empty if the token is a word.
inline std::optional<Bracketed> parse_bracketed(std::string_view token, Syntax syntax) {
  if (token.size() < 3 || token.front() != '[' || token.back() != ']') return std::nullopt;
  Bracketed result{token.substr(1, token.size() - 2), std::nullopt};
  if (const auto comma = result.label.rfind(','); comma != token.npos && comma > 0) {
    result.index = parse_number<int>(result.label.substr(comma + 1));
    if (result.index) result.label = result.label.substr(0, comma);
  }
  const bool plain_label =
      result.label.find_first_of("[]") == token.npos && has_only_comma_tags(result.label);
  if (syntax == Syntax::kCdec && !plain_label) return std::nullopt;
  return result;
}

// The `is_syntax` predicate for the escaping in base/fields.hpp.
inline auto looks_like(Syntax syntax) {
  return [syntax](std::string_view word) {
    return word == kSeparator || word == "<s>" || word == "</s>" || parse_bracketed(word, syntax);
  };
}

}  // namespace chiasm
