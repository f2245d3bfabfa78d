// Synchronous rules of any rank, and the flat arrays that hold them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/arena.hpp"
#include "base/errors.hpp"
#include "base/vocabulary.hpp"

namespace chiasm {

using LabelId = std::int32_t;
using FeatureId = std::int32_t;

// A word's id, or a nonterminal as the complement of a number. On the source side that number is
// its label; on the target side it says which source nonterminal it is paired with, from 0.
using Symbol = std::int32_t;
using Symbols = std::span<const Symbol>;

constexpr bool is_nonterminal(Symbol symbol) { return symbol < 0; }
constexpr Symbol nonterminal(std::int32_t number) { return ~number; }
constexpr std::int32_t number_of(Symbol nonterminal) { return ~nonterminal; }
inline int rank_of(Symbols side) { return std::ranges::count_if(side, is_nonterminal); }

inline constexpr std::size_t kMaxRuleSide = 255;

// Positions of two words in a rule. Nonterminals take up positions too.
struct Link {
  std::uint8_t source, target;
};

// What the ids in one grammar's rules stand for.
struct Names {
  Vocabulary source_words, target_words, labels, features;
};

// A view of one rule.
struct Rule {
  LabelId lhs;
  Symbols source, target;
  std::span<const FeatureId> features;
  std::span<const float> values;
  std::span<const Link> links;
};

// Calls `visit(i, j)` for the places of each pair of linked words. A rule links all its words with
// each other if it has no links of its own, or if `all_pairs`.
void for_each_link(const Rule& rule, bool all_pairs, auto visit) {
  const auto if_words = [&](std::size_t i, std::size_t j) {
    if (rule.source[i] >= kFirstWord && rule.target[j] >= kFirstWord) visit(i, j);
  };
  if (!all_pairs && !rule.links.empty()) {
    for (Link link : rule.links) if_words(link.source, link.target);
    return;
  }
  for (std::size_t i = 0; i < rule.source.size(); ++i) {
    for (std::size_t j = 0; j < rule.target.size(); ++j) if_words(i, j);
  }
}

// Where a rule's parts start in RuleArrays. They end where the next rule's start, except that
// rules with the same features share one run of ids, their `layout`.
struct RuleHead {
  LabelId lhs;
  std::uint32_t layout, target, values, links;
};

// Stored arrays may be damaged, so what they say is checked as it is used.
inline void require_intact(bool condition) {
  if (!condition) throw InputError("A packed grammar or index is damaged. Make it again.");
}

template <class T>
std::span<const T> slice(std::span<const T> items, std::size_t begin, std::size_t end) {
  require_intact(begin <= end && end <= items.size());
  return items.subspan(begin, end - begin);
}

inline std::string_view spelling(const Vocabulary& vocabulary, std::int32_t id) {
  require_intact(id >= 0 && id < vocabulary.size());
  return vocabulary[id];
}

// Rules without their source sides, which a trie or a pattern holds.
struct RuleArrays {
  std::span<const RuleHead> heads;  // One more than there are rules.
  std::span<const Symbol> targets;
  std::span<const FeatureId> layouts;
  std::span<const float> values;
  std::span<const Link> links;

  std::size_t size() const { return heads.empty() ? 0 : heads.size() - 1; }

  RuleArrays range(std::size_t begin, std::size_t end) const {
    return {slice(heads, begin, end + 1), targets, layouts, values, links};
  }

  Rule rule(std::size_t index, Symbols source) const {
    const RuleHead &head = heads[index], &next = heads[index + 1];
    const auto own_values = slice(values, head.values, next.values);
    return {head.lhs,
            source,
            slice(targets, head.target, next.target),
            slice(layouts, head.layout, head.layout + own_values.size()),
            own_values,
            slice(links, head.links, next.links)};
  }

  // Just these rules, but with the same layouts.
  RuleArrays copy_to(Arena& arena) const {
    const RuleHead first = heads.front(), last = heads.back();
    const auto own = arena.copy(heads);
    for (RuleHead& head : own) {
      head.target -= first.target, head.values -= first.values, head.links -= first.links;
    }
    return {own, arena.copy(slice(targets, first.target, last.target)), layouts,
            arena.copy(slice(values, first.values, last.values)),
            arena.copy(slice(links, first.links, last.links))};
  }
};

// RuleArrays that own their memory, but for the layouts. Append a rule's parts, then `finish` it.
struct RuleBuffer {
  std::vector<RuleHead> heads{{}};
  std::vector<Symbol> targets;
  std::vector<float> values;
  std::vector<Link> links;

  void finish(LabelId lhs, std::uint32_t layout) {
    heads.back().lhs = lhs;
    heads.back().layout = layout;
    heads.push_back({0, 0, static_cast<std::uint32_t>(targets.size()),
                     static_cast<std::uint32_t>(values.size()),
                     static_cast<std::uint32_t>(links.size())});
  }

  void add(const Rule& rule, std::uint32_t layout) {
    targets.insert(targets.end(), rule.target.begin(), rule.target.end());
    values.insert(values.end(), rule.values.begin(), rule.values.end());
    links.insert(links.end(), rule.links.begin(), rule.links.end());
    finish(rule.lhs, layout);
  }

  void clear() {
    heads.assign(1, {});
    targets.clear(), values.clear(), links.clear();
  }

  RuleArrays view(std::span<const FeatureId> layouts) const {
    return {heads, targets, layouts, values, links};
  }
};

}  // namespace chiasm
