#pragma once

#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// For the forest of a sentence pair, and the posteriors of its EdgeList: the probability that each
// source word is linked to each target word, a row for each source position. A rule links all its
// words to each other if it has no links of its own, or if `all_pairs`.
std::vector<double> expected_links(const Hypergraph& forest, std::span<const double> posteriors,
                                   bool all_pairs);

}  // namespace chiasm
