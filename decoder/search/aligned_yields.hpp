// The two sentences of each derivation in a list, with their word links, as one small corpus.
#pragma once

#include "corpus/word_link.hpp"
#include "decoder/search/readout.hpp"

namespace chiasm {

struct AlignedYields {
  std::vector<WordId> source, target;  // Sentences end to end, each followed by kSentenceEnd.
  std::vector<WordLink> links;         // Between positions in those two.
};

// Numbers words by the given vocabularies. As in derivation.py, a rule with no links of its own
// links all its words with each other.
AlignedYields aligned_yields(const Readout& list, const Vocabulary& source,
                             const Vocabulary& target);

}  // namespace chiasm
