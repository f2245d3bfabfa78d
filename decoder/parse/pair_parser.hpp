#pragma once

#include "decoder/forest/hypergraph.hpp"
#include "decoder/lattice.hpp"

namespace chiasm {

// Matching a rule on both sides takes time exponential in its rank (Satta and Peserico 2005).
inline constexpr int kMaxPairRank = 6;

// The chart of those derivations of the source chart that yield a path of `target`.
//
// Two monolingual parses (Dyer 2010, "Two monolingual parses are better than one (synchronous
// parse)"): the source chart is the grammar with which the target is parsed. Each node is split by
// target span. Invariant: when a node is split, its tails outside its own cycle have all their
// splits. A rule that adds a word to either side widens a span, so only rules that add none can
// still form a cycle.
Hypergraph parse_target(const Hypergraph& chart, const Lattice& target);

}  // namespace chiasm
