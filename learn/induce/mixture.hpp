// The collapsed Gibbs sampler of labels.py's mixture, after Griffiths and Steyvers (2004), "Finding
// Scientific Topics". Invariant: the counts are those of every edge's label but the one in hand.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/hash.hpp"

namespace chiasm::induction {

// An occurrence of a phrase: its number, and those of the contexts before and after it.
using Edge = std::array<std::int32_t, 3>;

struct Mixture {
  int phrases, contexts, labels;
  float phrase_prior, context_prior;

  // Each edge's label after the sweeps. The first draws at random.
  std::vector<std::int32_t> sample(std::span<const Edge> edges, int sweeps, Hash seed) const;
};

}  // namespace chiasm::induction
