#pragma once

#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// The forest intersected with the scorer's language models: each node is split by the LM states
// of its hypotheses, of which it keeps those from its first `pop_limit` candidates. With
// a `beam` above 0 it stops sooner where they fall far behind (beams.hpp). With `best_only`, the
// result holds the best derivation alone.
//
// Cube pruning: Chiang (2007), "Hierarchical Phrase-Based Translation", section 5.3.4. Invariant:
// every derivation of the result is one of the input, with its exact score. With no limit, the
// converse holds too.
Hypergraph cube_prune(const Hypergraph& forest, const Scorer& scorer, std::size_t pop_limit,
                      double beam, bool best_only);

}  // namespace chiasm
