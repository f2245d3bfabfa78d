// Which bispans a pair's derivations may use. That depends on the word aligner alone.
#pragma once

#include "corpus/align/model.hpp"
#include "learn/induce/bispans.hpp"

namespace chiasm::induction {

// The cells that a beam search finds, less those whose best derivation is far worse than the best
// of all. A beam of 0 keeps every bispan.
//
// Invariants: the whole pair is the last cell and has a derivation from single words; cells ascend
// by their longer side, so the possible phrase pairs come first.
std::vector<Bispan> choose_cells(const Evidence& evidence, int beam);

}  // namespace chiasm::induction
