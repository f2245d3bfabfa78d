// Keeps a sentence's constraints in the parser, so that no derivation in its chart breaks one.
//
// Four things are checked of each rule where it applies. One rule covers all the words of a
// constraint, and writes one of its forms there. Ordered constraints keep their order, in the
// rule's words and in its nonterminals alike. No link or nonterminal crosses a delimiter, so a
// quotation stays within its marks, as in the zones of Koehn and Haddow (2009). A reserved word is
// written only in a form, as a copy, or as half of a pair that the rule adds whole.
// Invariant: every node's derivations obey all the constraints in its span.
#pragma once

#include <bitset>

#include "base/flat_map.hpp"
#include "base/span.hpp"
#include "decoder/features/scored_grammar.hpp"

namespace chiasm {

// These input words must be translated as one of the forms. Constraints do not overlap.
struct Constraint {
  Span span;
  std::vector<std::vector<std::string>> forms;
  bool is_term;  // Whether its words may be linked to nothing outside the form.
  bool is_ordered;
  // A delimiter has 1 if it opens and -1 if it closes. Without a partner it reaches to the edge.
  int side;
  std::int32_t partner;  // That constraint's number, or -1.
};

// Each reserved word, with the words that may close it.
using Reserved = std::vector<std::pair<std::string, std::vector<std::string>>>;

// Which symbols of a dotted item hold constraints. Items with the same marks allow the same rules.
using Marks = std::uint32_t;
inline constexpr Marks kNoMarks = 0;

class ConstraintFilter {
 public:
  ConstraintFilter(std::vector<Constraint> constraints, Reserved reserved, Position end);

  // No rule starts or ends inside a constraint.
  bool is_inside(Position position) const { return is_inside_[position]; }

  // The marks once the symbol at `place` is the input's word at `position`, or a node over `span`.
  Marks after_word(Marks marks, std::uint32_t place, Position position) {
    return starting_[position] < 0 ? marks : extended({marks, place, starting_[position]});
  }
  Marks after_node(Marks marks, std::uint32_t place, Span span);

  // The list's rules that obey, or null if none does. A new list is made in `arena`.
  const RuleList* obeying(const RuleList& rules, Marks marks, Arena& arena);

 private:
  static constexpr std::int32_t kNode = -1;

  struct Mark {
    Marks earlier;
    std::uint32_t place;
    std::int32_t constraint;  // Or kNode, for a nonterminal over some ordered ones.
  };
  // The places of the word or the nonterminal that holds a delimiter.
  struct Wall {
    std::int32_t constraint;
    std::ptrdiff_t source, target;
  };
  // The forms and the reserved words, in one grammar's ids.
  struct Spelled {
    std::vector<std::vector<std::vector<WordId>>> forms;
    std::vector<WordId> reserved;
    std::vector<std::pair<WordId, WordId>> pairs;
    std::bitset<256> reserved_bits;  // By the low byte of an id, which rules most words out.

    bool is_reserved(Symbol symbol) const {
      return reserved_bits[std::uint8_t(symbol)] && std::ranges::binary_search(reserved, symbol);
    }
  };

  Marks extended(Mark mark);
  const Spelled& spelled(const ScoredGrammar& grammar);
  const RuleList* filtered(const RuleList& rules, Marks marks, Arena& arena);
  bool obeys(const Rule& rule, const Names& names, const Spelled& spelled);
  bool place(const Rule& rule, Mark mark, const Spelled& spelled);
  bool encloses(const Rule& rule, Wall wall) const;
  bool has_only_copies(const Rule& rule, const Names& names, const Spelled& spelled) const;

  const std::vector<Constraint> constraints_;
  const Reserved reserved_;
  std::vector<std::int32_t> delimiters_;
  // By position in the input.
  std::vector<char> is_inside_;
  std::vector<std::int32_t> starting_, ordered_before_;

  std::vector<Mark> marks_{{}};
  FlatMap<Marks> mark_ids_;
  FlatMap<Spelled> spelled_;
  FlatMap<const RuleList*> lists_;

  // For the list in hand: its marks in source order, and its rules' placements so far.
  std::vector<Mark> own_marks_;
  std::vector<Placement> placements_;
  // For the rule in hand, the places on each side that constraints take.
  std::bitset<kMaxRuleSide> covered_, taken_;
  std::vector<Wall> walls_;
};

}  // namespace chiasm
