#include "grammar/rule_table.hpp"

#include <cmath>

#include "base/hash.hpp"
#include "base/prefetch.hpp"
#include "grammar/intact_rule.hpp"

namespace chiasm {

RuleTable::RuleTable(Names names, std::span<const TrieNode> trie, RuleArrays rules,
                     std::shared_ptr<const void> owner)
    : names_(std::move(names)), trie_(trie), rules_(rules), owner_(std::move(owner)) {
  require_intact(trie.size() >= 2 && !rules.heads.empty());
  require_intact(trie.front().rules == 0 && trie.back().rules == rules.size());
  require_intact(rules.heads.front().values == 0 &&
                 rules.heads.back().values == rules.values.size());
  children(0);
}

std::span<const TrieNode> RuleTable::children(std::uint32_t node) const {
  require_intact(trie_[node].children > node);
  return slice(trie_.first(trie_.size() - 1), trie_[node].children, trie_[node + 1].children);
}

std::optional<Match> RuleTable::match(std::uint32_t node, Symbols pattern) const {
  if (!pattern.empty()) {
    const auto siblings = children(node);
    const auto child = std::ranges::lower_bound(siblings, pattern.back(), {}, &TrieNode::symbol);
    if (child == siblings.end() || child->symbol != pattern.back()) return std::nullopt;
    node = &*child - trie_.data();
  }
  const auto next = children(node);
  prefetch(rules_.heads, trie_[node].rules);
  return Match{node, trie_[node + 1].rules - trie_[node].rules,
               !next.empty() && is_nonterminal(next.front().symbol)};
}

RuleSet RuleTable::rules(std::uint32_t node, Symbols) const {
  const RuleArrays rules = rules_.range(trie_[node].rules, trie_[node + 1].rules);
  // A large table is mostly out of cache. This way the three misses overlap.
  const Rule first = rules.size() ? rules.rule(0, {}) : Rule{};
  prefetch(first.target.data());
  prefetch(first.values.data());
  prefetch(first.links.data());
  return {rules, nullptr};
}

Rule RuleTable::rule(std::size_t index, std::vector<Symbol>& source) const {
  const auto holder = [&](std::size_t item, auto first_item) -> std::size_t {
    return std::ranges::upper_bound(trie_, item, {}, first_item) - trie_.begin() - 1;
  };
  source.clear();
  for (auto node = holder(index, &TrieNode::rules); node != 0;
       node = holder(node, &TrieNode::children)) {
    require_intact(node < trie_.size() && source.size() < kMaxRuleSide);
    source.push_back(trie_[node].symbol);
  }
  std::ranges::reverse(source);
  const Rule rule = rules_.rule(index, source);
  require_intact(is_intact(rule, rank_of(source), names_) &&
                 std::ranges::all_of(rule.values, [](float v) { return std::isfinite(v); }));
  return rule;
}

void TableBuilder::add(const Rule& rule) {
  if (std::max(rules_.targets.size(), rules_.values.size()) > UINT32_MAX - UINT16_MAX) {
    throw InputError("One grammar holds at most 4 billion feature values. Split it in two.");
  }
  node_of_rule_.push_back(node_of(rule.source));
  rules_.add(rule, layout_of(rule.features));
}

std::uint32_t TableBuilder::node_of(Symbols source) {
  std::uint32_t node = 0;
  for (Symbol symbol : source) {
    const auto [child, is_new] =
        node_of_branch_.try_emplace(pair_key(node, symbol), branches_.size() + 1);
    if (is_new) branches_.push_back({node, symbol, child});
    node = child;
  }
  return node;
}

std::uint32_t TableBuilder::layout_of(std::span<const FeatureId> features) {
  const auto [layout, is_new] = layout_of_hash_.try_emplace(hash_range(features), layouts_.size());
  if (is_new) layouts_.insert(layouts_.end(), features.begin(), features.end());
  return layout;
}

std::vector<TrieNode> TableBuilder::breadth_first(std::vector<std::uint32_t>& place_of_node) {
  std::ranges::sort(branches_, {}, [](const Branch& b) { return std::pair(b.parent, b.symbol); });
  std::vector<TrieNode> trie{{}};
  std::vector<std::uint32_t> queue{0};
  place_of_node.resize(branches_.size() + 1);
  for (std::size_t place = 0; place < queue.size(); ++place) {
    const std::uint32_t node = queue[place];
    place_of_node[node] = place;
    trie[place].children = trie.size();
    for (const Branch& branch : std::ranges::equal_range(branches_, node, {}, &Branch::parent)) {
      trie.push_back({branch.symbol, 0, 0});
      queue.push_back(branch.node);
    }
  }
  trie.push_back({0, static_cast<std::uint32_t>(trie.size()), 0});
  return trie;
}

std::shared_ptr<RuleTable> TableBuilder::finish(std::vector<std::uint32_t>* places) {
  struct Owned {
    std::vector<TrieNode> trie;
    std::vector<FeatureId> layouts;
    RuleBuffer rules;
  };
  std::vector<std::uint32_t> place_of_node;
  auto owned =
      std::make_shared<Owned>(Owned{breadth_first(place_of_node), std::move(layouts_), {}});
  auto& [trie, layouts, sorted] = *owned;

  // A counting sort by node: each node's end, which then falls to its start as rules are placed.
  for (auto node : node_of_rule_) ++trie[place_of_node[node]].rules;
  for (std::size_t place = 1; place < trie.size(); ++place) {
    trie[place].rules += trie[place - 1].rules;
  }
  std::vector<std::uint32_t> order(node_of_rule_.size());
  for (auto index = order.size(); index-- > 0;) {
    order[--trie[place_of_node[node_of_rule_[index]]].rules] = index;
  }

  if (places) {
    places->resize(order.size());
    for (std::size_t place = 0; place < order.size(); ++place) (*places)[order[place]] = place;
  }

  const RuleArrays unsorted = rules_.view(layouts);
  sorted.heads.reserve(unsorted.heads.size());
  sorted.targets.reserve(unsorted.targets.size());
  sorted.values.reserve(unsorted.values.size());
  sorted.links.reserve(unsorted.links.size());
  for (auto index : order) sorted.add(unsorted.rule(index, {}), unsorted.heads[index].layout);
  auto table = std::make_shared<RuleTable>(std::move(names), trie, sorted.view(layouts), owned);
  *this = {};
  return table;
}

}  // namespace chiasm
