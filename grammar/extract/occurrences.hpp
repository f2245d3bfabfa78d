// Samples the occurrences of a source pattern, gaps included.
//
// Lopez (2007) finds every occurrence of a gapped pattern and then samples them, which is slow when
// all its words are frequent. Here the rarest chunk's places are visited in a fixed, scattered
// order, and the other chunks are sought beside each, so the cost is bounded by `Sampling` alone.
// Invariant: every occurrence has the same chance, and the sample depends only on the pattern.
#pragma once

#include "grammar/extract/aligned_corpus.hpp"
#include "grammar/extract/signatures.hpp"

namespace chiasm {

struct Sampling {
  std::size_t size;   // A search stops once it has this many occurrences,
  std::size_t tries;  // or has looked at this many places.
};

// A run of words between a pattern's gaps, and all the places where it starts.
struct Chunk {
  Symbols words;
  PackedNumbers places;
};

// The places of a chunk that are tried, in order, with the words in reach before and after each.
// One sentence's patterns share a few anchors, and with these, most tries never touch the text.
struct Anchor {
  std::span<const Position> places;
  Signatures before, after;

  Anchor(Words text, Chunk chunk, Position max_span, std::size_t tries, Arena& arena);
  const Anchor& copy_to(Arena& arena) const;
};

// Samples a pattern with no gap.
std::vector<Occurrence> sample_occurrences(Words text, Chunk chunk, Position max_span,
                                           Sampling sampling);

// Samples a pattern of two or more chunks, none empty, with a word or more between them and
// `max_span` in all. `anchor` belongs to the chunk numbered `anchored`.
std::vector<Occurrence> sample_occurrences(Words text, std::span<const Chunk> chunks,
                                           std::size_t anchored, const Anchor& anchor,
                                           Position max_span, std::size_t size);

}  // namespace chiasm
