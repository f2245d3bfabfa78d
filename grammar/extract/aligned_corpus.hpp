// A word-aligned corpus, laid out so that a phrase pair is checked in constant time.
// Positions count from the start of the whole text, in which kSentenceEnd follows each sentence.
#pragma once

#include <array>

#include "base/packed_numbers.hpp"
#include "base/span.hpp"
#include "grammar/rule.hpp"

namespace chiasm {

// The target words that some source words are linked to, and by how many links.
struct Projection {
  Span span{UINT32_MAX, 0};
  std::uint32_t links = 0;

  Projection operator+(const Projection& other) const {
    return {{std::min(span.begin, other.span.begin), std::max(span.end, other.span.end)},
            links + other.links};
  }
};

struct Token {
  std::uint32_t links_before;  // The links of all earlier words on this side.
  float lexical_cost;          // This word's term in a lexical weight, as -log10.
};

// A model has the *compact* layout, which keeps only the low bits of a count or a position.
// Each run of kWordsPerBase words has a *base*, a whole number that is at most a little lower.
struct CompactToken {
  std::uint8_t links_before, cost_steps;
};
inline constexpr Position kWordsPerBase = 16;
inline constexpr float kCostStep = 1.0f / 32;

inline std::uint32_t widened(std::uint32_t low, std::uint32_t mask, std::uint32_t base) {
  return base + ((low - base) & mask);
}

// A text whose ids lie in the high bits of their cells. Unless `shift` is 0, a cell starts with its
// CompactToken, and an id of over 16 bits takes the high bits of `cost_steps`.
struct Words {
  std::span<const WordId> cells;
  unsigned shift = 0;

  std::size_t size() const { return cells.size(); }
  WordId operator[](Position position) const { return std::uint32_t(cells[position]) >> shift; }
};

// It has `tokens`, or else `compact_tokens` and their `bases`.
struct CorpusSide {
  Words words;
  std::span<const Token> tokens{};
  std::span<const CompactToken> compact_tokens{};
  std::span<const std::uint32_t> bases{};

  const CompactToken& compact_token(std::size_t position) const {
    return compact_tokens[position << (words.shift > 0)];
  }
  std::uint32_t links_before(Position position) const {
    if (bases.empty()) return tokens[position].links_before;
    return widened(compact_token(position).links_before, 255, bases[position / kWordsPerBase]);
  }
  float lexical_cost(Position position) const {
    if (bases.empty()) return tokens[position].lexical_cost;
    return kCostStep * std::uint8_t(compact_token(position).cost_steps << (16 - words.shift) % 16);
  }

  std::uint32_t links_in(Span span) const {
    return links_before(span.end) - links_before(span.begin);
  }
  bool is_linked(Position position) const { return links_in({position, position + 1}) > 0; }
  // False at the edges of a sentence, and so also for the position before 0.
  bool is_word(Position position) const {
    return position < words.size() && words[position] != kSentenceEnd;
  }
};

struct AlignedCorpus {
  CorpusSide source, target;
  // In the order of their source words. The compact layout has bases by source position.
  PackedNumbers link_targets;
  std::span<const Position> link_bases;

  // The target end of a link. `from` is its source word, or an earlier one of the same sentence.
  Position target_of(std::uint32_t link, Position from) const {
    const Position base = link_bases.empty() ? 0 : link_bases[from / kWordsPerBase];
    return widened(link_targets[link], link_targets.mask(), base);
  }

  // The span lies inside one sentence.
  void for_each_target(Span span, auto visit) const {
    const std::uint32_t first = source.links_before(span.begin),
                        end = source.links_before(span.end);
    require_intact(first <= end && end <= link_targets.size());
    for (std::uint32_t link = first; link < end; ++link) visit(target_of(link, span.begin));
  }

  Projection project(Span span) const {
    Projection result;
    for_each_target(span, [&](Position j) { result = result + Projection{{j, j + 1}, 1}; });
    require_intact(result.links == 0 ||
                   (result.span.begin < result.span.end && result.span.end < target.words.size()));
    return result;
  }

  // Whether the projected words and their span are a phrase pair (Koehn et al. 2003): they are
  // linked, and no link enters the span from outside.
  bool is_consistent(const Projection& projection) const {
    return projection.links > 0 && target.links_in(projection.span) == projection.links;
  }
};

inline constexpr int kMaxGaps = 2;

// Where a pattern that starts and ends with a word lies in a text.
struct Occurrence {
  Span span;
  std::array<Span, kMaxGaps> gaps{};  // As many as the pattern has.
};

}  // namespace chiasm
