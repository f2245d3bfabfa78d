#pragma once

#include "decoder/forest/hypergraph.hpp"
#include "decoder/lattice.hpp"
#include "decoder/parse/constraints.hpp"

namespace chiasm {

// The chart of every way that the grammars' source sides derive the input from `goal`, or from
// any label if that is empty. It keeps the constraints of constraints.hpp.
//
// CKY+ (Chappelier and Rajman 1998) in the order of Sennrich (2014), "A CYK+ Variant for SCFG
// Decoding Without a Dot Chart": starts go from right to left. Invariant: while a start is parsed,
// all nodes with a later start are complete, so dotted items need to live for one start only.
Hypergraph parse_source(const Lattice& input, std::string_view goal, const Scorer& scorer,
                        std::vector<std::shared_ptr<const ScoredGrammar>> grammars,
                        std::vector<Constraint> constraints, Reserved reserved);

}  // namespace chiasm
