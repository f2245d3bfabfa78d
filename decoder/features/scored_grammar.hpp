// A grammar under one set of weights. A source pattern's rules are scored, sorted and cut once,
// when the parser first needs them, and so are the n-grams that lie inside them.
//
// The rule source gives a pattern's RuleSet. Scored, that is a RuleGroup, which has a RuleList for
// each left-hand side. A list's rules are its *options*.
#pragma once

#include <functional>

#include "decoder/features/scorer.hpp"
#include "grammar/cache.hpp"

namespace chiasm {

// A feature that counts rules or their words, such as a word penalty.
struct CountFeature {
  std::string name;
  double per_rule, per_target_word, per_source_word;
  int min_rank, max_rank;

  double value(const Rule& rule) const;
};

struct GrammarSettings {
  std::uint32_t max_span;
  bool anchored;            // Whether rules apply only from the start of the input.
  bool unary_anywhere;      // Whether a rule whose source is one nonterminal escapes both limits.
  std::size_t table_limit;  // Rules kept for one source side.
  std::vector<CountFeature> counts;
  std::function<NamedValues(PlainRule)> more_features;  // May be empty.
  std::size_t cache_bytes;
  std::string suffix;     // It is added to the names of the rules' own features.
  std::string origin;     // What made the rules. Each step of a derivation reports it.
  bool needs_constraint;  // Whether a rule applies only where it covers a constraint.
  bool trusts_links;      // Whether a linked word counts as neither dropped nor invented.
};

// Where a rule's target side has one of a constraint's forms.
struct Placement {
  std::uint32_t constraint, form, place;
};

// The words of a target side that follow a nonterminal, or that come before the first.
struct Run {
  std::int32_t after;  // That nonterminal, by its place in the source.
  Scored words;
};

struct RuleGroup;
class ScoredGrammar;

// The rules with one source side and one left-hand side, the most promising first.
struct RuleList {
  struct Option {
    double score;        // It has all features but the language models' probabilities.
    std::uint32_t rule;  // Its place in the group.
    float estimate;      // The score with that of the rule's own words.
  };

  const RuleGroup* group;
  LabelId lhs;
  int rank;
  int leading;  // The nonterminal that every target side starts with, or -1.
  std::span<const Option> options;
  // For each rule of the group and each language model, its `rank + 1` runs.
  const Run* runs;
  // Only in a list that the parser has filtered: for each option, one for each constraint.
  std::span<const Placement> placements{};

  std::span<const Placement> placements_of(std::size_t option) const {
    const std::size_t each = placements.size() / options.size();
    return placements.subspan(option * each, each);
  }
  Rule rule(std::size_t option) const;
  // How much lower the next option's estimate is.
  float step_after(std::size_t option) const {
    return options[option].estimate - options[option + 1].estimate;
  }
  const Run* runs_of(std::size_t option, std::size_t lm, std::size_t lms) const {
    return runs + (options[option].rule * lms + lm) * (rank + 1);
  }
  const ScoredGrammar& grammar() const;
};

// The rules with one source side, and the arrays that their lists look at.
struct RuleGroup {
  const ScoredGrammar* grammar;
  Symbols source;
  RuleArrays rules;
  bool has_own_rules;  // Or else they lie in the rule source.
  std::span<const RuleList> lists{};
  std::span<const RuleList::Option> options{};
  std::span<const Run> runs{};

  const RuleGroup& copy_to(Arena& arena) const;
};

// What keeps the groups of one input alive.
struct GroupMemory {
  Arena arena;
  std::vector<std::shared_ptr<const RuleGroup>> cached;
};

inline Rule RuleList::rule(std::size_t option) const {
  return group->rules.rule(options[option].rule, group->source);
}

inline const ScoredGrammar& RuleList::grammar() const { return *group->grammar; }

// May be shared between threads.
class ScoredGrammar {
 public:
  ScoredGrammar(std::shared_ptr<const RuleSource> source, std::shared_ptr<const Scorer> scorer,
                GrammarSettings settings);

  const RuleSource& source() const { return *source_; }
  const Names& names() const { return source_->names(); }
  const GrammarSettings& settings() const { return settings_; }

  const RuleGroup& rules(Match match, Symbols pattern, GroupMemory& memory, Caches caches) const;
  // The features behind an option's score.
  void for_each_feature(const Rule& rule,
                        const std::function<void(std::string_view, double)>& visit) const;
  PlainRule plain(const Rule& rule) const;  // With those features.

 private:
  struct Feature {
    std::string_view name;
    double weight;
  };
  struct LmView {
    double weight;
    Feature unknown;
    // By target word.
    std::vector<char> is_unknown;
    std::vector<Scored> fragments;
  };

  const RuleGroup& make_group(const RuleSet& set, Symbols pattern, Arena& arena,
                              Caches caches) const;
  Feature weighted(std::string_view name) const { return {name, scorer_->weight(name)}; }
  void for_each_value(const Rule& rule, auto visit) const;
  Scored fragment(std::size_t lm, const Rule& rule, std::size_t place, JoinCache& cache) const;
  double score_runs(const Rule& rule, std::span<Run> runs, Caches caches) const;

  const std::shared_ptr<const RuleSource> source_;
  const std::shared_ptr<const Scorer> scorer_;
  const GrammarSettings settings_;
  std::vector<std::string> own_names_;
  std::vector<Feature> own_, counts_;
  std::vector<LmView> lms_;
  std::optional<FaithfulnessView> faithfulness_;
  Feature dropped_, invented_, word_bias_;
  std::vector<double> bias_of_word_;  // Empty if no word has one.
  mutable Cache<RuleGroup> cache_;
};

}  // namespace chiasm
