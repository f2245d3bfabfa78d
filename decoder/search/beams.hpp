// A coarse pass that says how widely cube pruning should search at each node.
//
// Coarse-to-fine search, as in Petrov, Haghighi and Klein (2008), "Coarse-to-Fine Syntactic Machine
// Translation using Language Projections". The coarse model scores only the n-grams inside rules.
// A node's *regret* is how far the best derivation through it falls short of the best of all, and
// it narrows the node's beam. A bundle with too much regret is not tried. Invariant: a node keeps
// its best bundle and no beam is negative, so every node gets a hypothesis.
#pragma once

#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// Beams make up for what the coarse model cannot see, so they scale with the language models.
double beam_unit(const Scorer& scorer);

struct Beams {
  std::vector<float> widths;           // For each node, how far below its best a candidate may be.
  std::vector<std::uint32_t> bundles;  // Those that are worth a try, in order.
};

// No width is over `beam` units, but a `beam` of 0 prunes nothing.
Beams coarse_beams(const Hypergraph& forest, double unit, double beam);

}  // namespace chiasm
