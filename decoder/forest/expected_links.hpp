#pragma once

#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// For the forest of a sentence pair, and the posteriors of its EdgeList: the probability that each
// source word is linked to each target word, a row for each source position.
std::vector<double> expected_links(const Hypergraph& forest, std::span<const double> posteriors,
                                   bool all_pairs);

}  // namespace chiasm
