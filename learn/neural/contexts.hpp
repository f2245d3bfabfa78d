// The steps by which contexts.py reads a text, in which kSentenceEnd follows each sentence.
// Positions count from the start of the text.
#pragma once

#include <span>
#include <vector>

#include "base/vocabulary.hpp"
#include "corpus/word_link.hpp"

namespace chiasm {

// For each target position, the source position of its middle link, or else that of the next word.
// The ends of two sentences count as linked.
std::vector<std::int32_t> affiliations(std::span<const WordId> source,
                                       std::span<const WordId> target,
                                       std::span<const WordLink> links);

// For each position, a row of the words at these offsets from it, with markers beyond its sentence.
std::vector<WordId> windows(std::span<const WordId> words, int first, int last);

// The permutation that reverses each sentence and leaves its end in place.
std::vector<std::int32_t> mirror(std::span<const WordId> words);

}  // namespace chiasm
