// Finds runs of words in a text.
//
// Manber and Myers (1993), "Suffix Arrays: A New Method for On-Line String Searches". Invariant:
// the suffixes that start with one run lie side by side, so a binary search finds them all.
#pragma once

#include "grammar/extract/aligned_corpus.hpp"

namespace chiasm {

// The positions of the words with ids from `first` to `end`, sorted by the `depth` words there.
std::vector<Position> sort_suffixes(std::span<const WordId> words, int depth, WordId first,
                                    WordId end);

struct SuffixArray {
  Words words;
  PackedNumbers suffixes;

  // Where a run of words, no longer than the array's depth, starts in the text.
  PackedNumbers find(Symbols run) const;
};

}  // namespace chiasm
