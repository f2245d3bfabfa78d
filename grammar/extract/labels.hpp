// The labels of target spans, and the labellings that they give a rule.
#pragma once

#include <array>
#include <bit>

#include "base/hash.hpp"
#include "grammar/extract/aligned_corpus.hpp"

namespace chiasm {

// A row for each target position, with the label of the span of each length that starts there.
// A corpus that is repeated for several alignments has the rows once.
struct SpanLabels {
  std::span<const std::uint16_t> table;
  std::size_t width = 1;
  std::span<const float> shares;  // For each label, its share of all phrases.

  std::uint16_t of(Span span) const {
    const std::size_t row = span.begin % (table.size() / width);
    require_intact(span.size() <= width && table[row * width + span.size() - 1] < shares.size());
    return table[row * width + span.size() - 1];
  }
};

// One way to label a rule: its left-hand side, and then its gaps in source order.
struct Labelling {
  Hash rule;  // Its `hash_in_core`.
  std::array<std::uint16_t, 1 + kMaxGaps> labels;
  std::uint32_t count;

  auto operator<=>(const Labelling&) const = default;
};

// It takes one multiplication, where `combine` takes two.
inline Hash with_symbol(Hash hash, Symbol symbol) {
  return (std::rotl(hash, 29) ^ static_cast<std::uint32_t>(symbol)) * kGoldenRatio;
}

// Tells a rule from the others of its core.
inline Hash hash_in_core(Symbols target, int edges) {
  Hash hash = 0;
  for (Symbol symbol : target) hash = with_symbol(hash, symbol);
  return combine(hash, edges);
}

// The labellings of a core's rules, in order.
struct Labellings {
  std::span<const Labelling> all;

  std::span<const Labelling> of(Symbols target, int edges) const {
    return std::ranges::equal_range(all, hash_in_core(target, edges), {}, &Labelling::rule);
  }
  const Labellings& copy_to(Arena& arena) const { return arena.add(Labellings{arena.copy(all)}); }
};

}  // namespace chiasm
