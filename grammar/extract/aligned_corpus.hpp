// A word-aligned corpus, laid out so that a phrase pair is checked in constant time.
// Positions count from the start of the whole text, in which kSentenceEnd follows each sentence.
#pragma once

#include <array>

#include "grammar/rule.hpp"

namespace chiasm {

using Position = std::uint32_t;

struct Span {
  Position begin, end;

  Position size() const { return end - begin; }
  bool contains(Position position) const { return begin <= position && position < end; }
};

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

struct CorpusSide {
  std::span<const WordId> words;
  std::span<const Token> tokens;

  std::uint32_t links_in(Span span) const {
    return tokens[span.end].links_before - tokens[span.begin].links_before;
  }
  bool is_linked(Position position) const { return links_in({position, position + 1}) > 0; }
  // False at the edges of a sentence, and so also for the position before 0.
  bool is_word(Position position) const {
    return position < words.size() && words[position] != kSentenceEnd;
  }
};

struct AlignedCorpus {
  CorpusSide source, target;
  std::span<const Position> link_targets;  // In the order of their source words.

  std::span<const Position> targets_of(Span span) const {
    return slice(link_targets, source.tokens[span.begin].links_before,
                 source.tokens[span.end].links_before);
  }

  Projection project(Span span) const {
    Projection result;
    for (Position position : targets_of(span))
      result = result + Projection{{position, position + 1}, 1};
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
