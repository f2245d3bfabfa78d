// A grammar as a trie over source sides, in flat arrays that can be memory-mapped.
#pragma once

#include "base/flat_map.hpp"
#include "grammar/rule_source.hpp"

namespace chiasm {

// Nodes are in breadth-first order, siblings by symbol. A node's children and rules end where the
// next node's start, and one more node closes the list.
struct TrieNode {
  Symbol symbol;
  std::uint32_t children, rules;
};

class RuleTable final : public RuleSource {
 public:
  // `owner` keeps the arrays alive.
  RuleTable(Names names, std::span<const TrieNode> trie, RuleArrays rules,
            std::shared_ptr<const void> owner);

  const Names& names() const override { return names_; }
  std::optional<Match> match(std::uint32_t cursor, Symbols pattern) const override;
  RuleSet rules(std::uint32_t cursor, Symbols pattern) const override;

  std::span<const TrieNode> trie() const { return trie_; }
  const RuleArrays& arrays() const { return rules_; }
  // The rule at a place in `arrays`. Its source side is a view of `source`.
  Rule rule(std::size_t index, std::vector<Symbol>& source) const;

 private:
  std::span<const TrieNode> children(std::uint32_t node) const;

  Names names_;
  std::span<const TrieNode> trie_;
  RuleArrays rules_;
  std::shared_ptr<const void> owner_;
};

// Collects rules in any order. Those with one source side keep the order they came in.
class TableBuilder {
 public:
  Names names;

  void add(const Rule& rule);
  // Empties the builder. `places` receives each added rule's position in the table.
  std::shared_ptr<RuleTable> finish(std::vector<std::uint32_t>* places = nullptr);

 private:
  struct Branch {
    std::uint32_t parent;
    Symbol symbol;
    std::uint32_t node;
  };

  std::uint32_t node_of(Symbols source);
  std::uint32_t layout_of(std::span<const FeatureId> features);
  std::vector<TrieNode> breadth_first(std::vector<std::uint32_t>& place_of_node);

  std::vector<Branch> branches_;  // The root is node 0, and branch n leads to node n + 1.
  FlatMap<std::uint32_t> node_of_branch_, layout_of_hash_;
  std::vector<FeatureId> layouts_;
  RuleBuffer rules_;
  std::vector<std::uint32_t> node_of_rule_;
};

}  // namespace chiasm
