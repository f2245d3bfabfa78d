// The features Dropped and Invented, from the target stems that each source word brings about.
// faithfulness.py fills the tables.
#pragma once

#include "grammar/rule.hpp"

namespace chiasm {

// A view of arrays that belong to Python.
struct Faithfulness {
  // How far a stem translates a source word, and how far that word accounts for the stem.
  struct Partner {
    std::int32_t stem;
    float translates, accounts;
  };
  // A source word needs this many partners. Lacking a whole one costs `cost`, and having neither
  // a partner nor a link costs `bare_cost` more.
  struct Need {
    std::uint32_t first_partner;
    float partners, cost, bare_cost;
  };
  // A target word costs this if no source word accounts for its stem.
  struct Form {
    std::int32_t stem;
    float cost;
  };

  const Vocabulary &source, &target;
  std::span<const Need> needs;        // By source word, and one more.
  std::span<const Partner> partners;  // Each word's are in the order of their stems.
  std::span<const Form> forms;        // By target word.
};

// The tables in one grammar's ids.
class FaithfulnessView {
 public:
  struct Costs {
    float dropped = 0, invented = 0;
  };

  FaithfulnessView(const Faithfulness& tables, const Names& names);

  // With `trusts_links`, a linked word is neither dropped nor invented.
  Costs operator()(const Rule& rule, bool trusts_links) const;

 private:
  float idiom_share(const Rule& rule) const;

  const Faithfulness& tables_;
  FeatureId count_, share_;
  std::vector<WordId> source_ids_;
  std::vector<Faithfulness::Form> forms_;
};

}  // namespace chiasm
