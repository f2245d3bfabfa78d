#pragma once

#include "base/span.hpp"
#include "grammar/plain_rule.hpp"

namespace chiasm {

// The input to parsing. A sentence is a lattice with one path.
struct Lattice {
  struct Arc {
    Position to;  // Beyond the arc's own node.
    WordId word;  // In `words`, or a sentence marker.
    NamedValues features;
  };

  Vocabulary words;
  std::vector<std::vector<Arc>> arcs_from;  // The last node is the end, and has none.

  Position end() const { return arcs_from.size() - 1; }
};

}  // namespace chiasm
