// Every source pattern of a text, for writing a whole grammar out.
//
// Patterns grow a word at a time and carry their occurrences along, as in PrefixSpan (Pei et al.
// 2001). Invariant: a pattern holds all its occurrences, so its rules are final when it is visited
// and memory never holds more than one branch of the tree.
#pragma once

#include <functional>
#include <optional>

#include "grammar/extract/extractor.hpp"

namespace chiasm {

struct Pattern {
  std::vector<Symbol> core;
  std::vector<Occurrence> in_text, in_filter;
};

struct PatternTree {
  std::span<const WordId> text;
  // If given, only patterns that occur here too are in the tree.
  std::optional<std::span<const WordId>> filter;
  ExtractionLimits limits;

  // The patterns that add a word, or a gap and a word. The empty pattern is the root.
  std::vector<Pattern> children(const Pattern& pattern) const;
  // Whether some occurrence in the filter, or else in the text, has room for these edge gaps.
  bool has_room(const Pattern& pattern, int edges) const;
  // Visits the pattern, and if `deep` all below it, except below one where `visit` says false.
  void walk(const Pattern& pattern, bool deep,
            const std::function<bool(const Pattern&)>& visit) const;
};

}  // namespace chiasm
