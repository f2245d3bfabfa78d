// Reads the best derivations off a forest: their words, features and rules.
#pragma once

#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// One use of a rule in a derivation.
struct Step {
  const RuleList* rules;
  std::uint32_t option;
  Span span;
};

// Valid while the forest lives. Words and features are read only when asked for.
struct Readout {
  struct Features {
    std::vector<std::string> names;
    std::vector<double> rows;
  };

  const Legend* legend;
  std::vector<double> scores{};
  std::vector<std::vector<Step>> steps{};  // Each rule before its children, those in source order.
  std::vector<std::vector<EdgeList::Origin>> edges{};

  std::vector<std::string_view> words(std::size_t number) const;
  Features features(const std::vector<std::size_t>& numbers) const;
};

Readout read_best(const Hypergraph& forest, std::size_t count, bool distinct);

}  // namespace chiasm
