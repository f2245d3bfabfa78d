// Heuristics that merge the links of the two directions (Koehn, Och and Marcu 2003).
#pragma once

#include <cstdint>
#include <vector>

#include "corpus/word_link.hpp"

namespace chiasm {

enum class Heuristic {
  kGrowDiagFinalAnd,
  kGrowDiagFinal,
  kGrowDiag,
  kIntersection,
  kUnion,
  kForward,
  kReverse,
};

inline constexpr int kUnlinked = -1;

// `forward` has each target word's source position and `reverse` each source word's target
// position, or kUnlinked. The result is sorted.
std::vector<WordLink> symmetrize(const std::vector<int>& forward, const std::vector<int>& reverse,
                                 Heuristic heuristic);

}  // namespace chiasm
