// The source patterns that one input has led to, in all its grammars. It turns the input's words
// and the chart's labels into each grammar's own ids, and asks a grammar about a pattern only once.
#pragma once

#include "base/flat_map.hpp"
#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

using PatternId = std::int32_t;
inline constexpr PatternId kNoPattern = -1;

class PatternWalk {
 public:
  struct Pattern {
    const ScoredGrammar* grammar;
    Match match;
    PatternId root;
    PatternId parent = kNoPattern;
    Symbol last = 0;
    std::uint32_t size = 0;
    const RuleGroup* rules = nullptr;

    bool is_unary() const { return size == 1 && is_nonterminal(last); }
  };

  // Adds to `rules` the groups that it hands out, and to `labels` their left-hand sides.
  PatternWalk(SymbolTables::Rules& rules, const Scorer& scorer, const Vocabulary& words,
              Vocabulary& labels)
      : rules_(rules), caches_(scorer.new_caches()), words_(words), labels_(labels) {
    for (const auto& grammar : rules.grammars) {
      if (const auto match = grammar->source().match(0, {}))
        add({grammar.get(), *match, PatternId(patterns_.size())});
    }
    roots_ = patterns_.size();
  }

  // The empty pattern of each grammar.
  auto roots() const { return std::views::iota(0, roots_); }
  // Valid until the next `extend`.
  const Pattern& operator[](PatternId id) const { return patterns_[id]; }

  PatternId extend(PatternId id, Symbol symbol) {
    const auto [longer, is_new] = longer_.try_emplace(pair_key(id, symbol));
    return is_new ? longer = look_up(id, symbol) : longer;
  }

  const RuleGroup& rules(PatternId id) {
    Pattern& pattern = patterns_[id];
    if (!pattern.rules) {
      pattern.rules = &pattern.grammar->rules(pattern.match, spell(id), rules_.groups, caches_);
    }
    return *pattern.rules;
  }

  LabelId label_of(PatternId id, const RuleList& rules) {
    const auto [label, is_new] = labels_by_id_.try_emplace(pair_key(patterns_[id].root, rules.lhs));
    if (is_new) label = labels_.add(spelling(rules.grammar().names().labels, rules.lhs));
    return label;
  }

 private:
  PatternId look_up(PatternId id, Symbol symbol) {
    const Pattern pattern = patterns_[id];
    symbol = own_symbol(pattern.root, symbol);
    if (symbol == kUnknown || symbol == nonterminal(kUnknown)) return kNoPattern;
    require_intact(pattern.size < kMaxRuleSide || !pattern.match.takes_nonterminal);
    spell(id).push_back(symbol);
    const auto match = pattern.grammar->source().match(pattern.match.cursor, spelled_);
    return match ? add({pattern.grammar, *match, pattern.root, id, symbol, pattern.size + 1})
                 : kNoPattern;
  }

  // One grammar's id for a word of the input or a label of the chart.
  Symbol own_symbol(PatternId root, Symbol symbol) {
    const auto [own, is_new] = own_symbols_.try_emplace(pair_key(root, symbol), symbol);
    if (!is_new || is_marker(symbol)) return own;
    const Names& names = patterns_[root].grammar->names();
    return own = is_nonterminal(symbol) ? nonterminal(names.labels.find(labels_[number_of(symbol)]))
                                        : names.source_words.find(words_[symbol]);
  }

  std::vector<Symbol>& spell(PatternId id) {
    spelled_.resize(patterns_[id].size);
    for (; patterns_[id].size > 0; id = patterns_[id].parent) {
      spelled_[patterns_[id].size - 1] = patterns_[id].last;
    }
    return spelled_;
  }

  PatternId add(Pattern pattern) {
    patterns_.push_back(pattern);
    return patterns_.size() - 1;
  }

  SymbolTables::Rules& rules_;
  std::vector<JoinCache> caches_;
  const Vocabulary& words_;
  Vocabulary& labels_;
  std::vector<Pattern> patterns_;
  PatternId roots_;
  FlatMap<PatternId> longer_;
  FlatMap<Symbol> own_symbols_;
  FlatMap<LabelId> labels_by_id_;
  std::vector<Symbol> spelled_;
};

}  // namespace chiasm
