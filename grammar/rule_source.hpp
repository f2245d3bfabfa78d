// The one interface between the parser and wherever rules come from.
//
// The parser walks source patterns from the empty one, whose cursor is 0, a symbol at a time.
// Sources are const and may be shared between threads.
#pragma once

#include <memory>
#include <optional>

#include "grammar/rule.hpp"

namespace chiasm {

// A pattern that is, or begins, the source side of some rule.
struct Match {
  std::uint32_t cursor;    // Where the walk stands; only the source can read it.
  std::uint32_t rules;     // How many have the pattern as their whole source side.
  bool takes_nonterminal;  // False only if no rule goes on with a nonterminal.
};

// The rules with one source side. They stay valid while this and their source live.
struct RuleSet {
  RuleArrays rules;
  std::shared_ptr<const void> owner;  // If not null it may hold far more, so let it go soon.
};

class RuleSource {
 public:
  virtual ~RuleSource() = default;

  virtual const Names& names() const = 0;
  // `cursor` belongs to `pattern` without its last symbol, or is 0 if `pattern` is empty.
  virtual std::optional<Match> match(std::uint32_t cursor, Symbols pattern) const = 0;
  virtual RuleSet rules(std::uint32_t cursor, Symbols pattern) const = 0;

  // Whether these words are a whole source side. For a corpus index, whether the corpus has them.
  bool covers(const std::vector<std::string_view>& words) const {
    std::vector<Symbol> pattern;
    std::optional<Match> found = Match{};
    for (std::string_view word : words) {
      pattern.push_back(names().source_words.find(word));
      if (pattern.back() == kUnknown || !(found = match(found->cursor, pattern))) return false;
    }
    return found->rules > 0;
  }
};

}  // namespace chiasm
