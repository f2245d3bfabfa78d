#pragma once

#include <unordered_map>

#include "decoder/forest/hypergraph.hpp"
#include "decoder/lattice.hpp"

namespace chiasm {

// Matching a rule on both sides takes time exponential in its rank (Satta and Peserico 2005).
inline constexpr int kMaxPairRank = 6;

// What is known of a pair of sentences beforehand. Either part may be empty.
struct Guide {
  // Placeholders all look alike, so this says where in the target a constraint's form starts.
  std::unordered_map<std::uint32_t, Position> anchors;
  // For each source word, the target positions near its translation. A node's target span must
  // touch the window of each of its words, and lie within their hull.
  std::vector<std::pair<Position, Position>> windows;
};

// The chart of those derivations of the source chart that yield a path of `target`.
//
// Two monolingual parses (Dyer 2010, "Two monolingual parses are better than one (synchronous
// parse)"): the source chart is the grammar with which the target is parsed. Each node is split by
// target span. Invariant: when a node is split, its tails outside its own cycle have all their
// splits. A rule that adds a word to either side widens a span, so only rules that add none can
// still form a cycle.
Hypergraph parse_target(const Hypergraph& chart, const Lattice& target, const Guide& guide);

}  // namespace chiasm
