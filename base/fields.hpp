// Parsing that grammars and ARPA files share: lines, blanks, numbers and the escape.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace chiasm {

constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

inline void split_on_blanks(std::string_view text, std::vector<std::string_view>& tokens) {
  tokens.clear();
  for (std::size_t start = 0, end; start < text.size(); start = end + 1) {
    for (end = start; end < text.size() && !is_blank(text[end]);) ++end;
    if (end > start) tokens.push_back(text.substr(start, end - start));
  }
}

template <class Visit>
void for_each_line(std::string_view block, Visit visit) {
  while (!block.empty()) {
    const std::size_t end = block.find('\n');
    visit(block.substr(0, end));
    block.remove_prefix(end == block.npos ? block.size() : end + 1);
  }
}

// Empty unless the whole text is a number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

#ifdef _LIBCPP_VERSION
// The libc++ of macOS has no std::from_chars for a double.
template <>
std::optional<double> parse_number(std::string_view text);
#endif

// The shortest spelling that reads back as the same number.
template <class Number>
void append_number(std::string& out, Number number) {
  char digits[32];
  out.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
}

// For messages. GCC 12 warns falsely of a one-letter literal added in front of a string.
inline std::string quoted(std::string_view text) { return std::string("'").append(text) + '\''; }

// A word that a format would read as syntax is written with a backslash in front, and so is one
// that looks like such an escaped word. Other backslashes are plain text, as they are to the peers.
template <class IsSyntax>
bool needs_escape(std::string_view word, IsSyntax is_syntax) {
  const std::size_t backslashes = word.find_first_not_of('\\');
  return backslashes != word.npos && is_syntax(word.substr(backslashes));
}

template <class IsSyntax>
void append_escaped(std::string& out, std::string_view word, IsSyntax is_syntax) {
  if (needs_escape(word, is_syntax)) out += '\\';
  out += word;
}

template <class IsSyntax>
std::string_view unescape(std::string_view token, IsSyntax is_syntax) {
  return token.starts_with('\\') && needs_escape(token, is_syntax) ? token.substr(1) : token;
}

}  // namespace chiasm
