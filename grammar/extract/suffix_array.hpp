// Finds runs of words in a text.
//
// Manber and Myers (1993), "Suffix Arrays: A New Method for On-Line String Searches". Invariant:
// the suffixes that start with one run lie side by side, so a binary search finds them all.
#pragma once

#include "grammar/extract/aligned_corpus.hpp"

namespace chiasm {

// The positions of a text's words, sorted by the `depth` words that start there.
std::vector<Position> sort_suffixes(std::span<const WordId> words, int depth);

struct SuffixArray {
  std::span<const WordId> words;
  std::span<const Position> suffixes;

  // Where a run of words, no longer than the array's depth, starts in the text.
  std::span<const Position> find(Symbols run) const;
};

}  // namespace chiasm
