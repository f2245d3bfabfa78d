// A coarse pass that says how widely cube pruning should search at each node.
//
// Coarse-to-fine search, as in Petrov, Haghighi and Klein (2008), "Coarse-to-Fine Syntactic Machine
// Translation using Language Projections". The coarse model scores only the n-grams inside rules.
// A node's *regret* is how far the best derivation through it falls short of the best of all, and
// it narrows the node's beam. Invariant: no beam is negative, so no node loses its best candidate.
#pragma once

#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// Beams make up for what the coarse model cannot see, so they scale with the language models.
double beam_unit(const Scorer& scorer);

// For each node, how far below its best candidate another may score. The beams are at most
// `widest`.
std::vector<float> beam_widths(const Hypergraph& forest, double unit, float widest);

}  // namespace chiasm
