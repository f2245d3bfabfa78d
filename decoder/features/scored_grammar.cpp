#include "decoder/features/scored_grammar.hpp"

#include <cmath>
#include <utility>

#include "base/prefetch.hpp"
#include "grammar/intact_rule.hpp"

namespace chiasm {
namespace {

// Most patterns have fewer rules than this, come once, and are scored as fast as they are found.
constexpr std::size_t kWorthCaching = 6;

template <class Value>
double sum_of_words(const Rule& rule, const std::vector<Value>& value_of_word) {
  decltype(Value() + 0) sum = 0;
  for (Symbol symbol : rule.target) sum += symbol >= kFirstWord ? value_of_word[symbol] : 0;
  return sum;
}

int leading_nonterminal(Symbols target) {
  const auto first = std::ranges::find_if_not(target, is_marker);
  return first != target.end() && is_nonterminal(*first) ? number_of(*first) : -1;
}

// A table's rules lie in several arrays, whose cache misses can overlap.
void prefetch_parts(const RuleArrays& rules) {
  if (rules.size() == 0) return;
  const RuleHead &first = rules.heads.front(), &last = rules.heads.back();
  prefetch(rules.targets, first.target, last.target);
  prefetch(rules.values, first.values, last.values);
  prefetch(rules.links, first.links, last.links);
}

// Divides the options by left-hand side.
std::span<const RuleList> make_lists(const RuleGroup& group, std::span<RuleList::Option> options,
                                     Arena& arena) {
  const RuleArrays& rules = group.rules;
  const auto lhs_of = [&](const RuleList::Option& option) { return rules.heads[option.rule].lhs; };
  if (!std::ranges::is_sorted(options, {}, lhs_of)) std::ranges::stable_sort(options, {}, lhs_of);
  thread_local std::vector<RuleList> lists;
  lists.clear();
  for (const RuleList::Option& option : options) {
    const RuleHead& head = rules.heads[option.rule];
    const int leading =
        leading_nonterminal(slice(rules.targets, head.target, rules.heads[option.rule + 1].target));
    if (lists.empty() || lists.back().lhs != head.lhs) {
      lists.push_back(
          {&group, head.lhs, rank_of(group.source), leading, {&option, 0}, group.runs.data()});
    }
    RuleList& list = lists.back();
    list.options = {list.options.data(), &option + 1};
    if (leading != list.leading) list.leading = -1;
  }
  return arena.copy(std::span(lists));
}

}  // namespace

double CountFeature::value(const Rule& rule) const {
  const int rank = rank_of(rule.source);
  if (rank < min_rank || rank > max_rank) return 0;
  return per_rule + per_target_word * (std::ssize(rule.target) - rank) +
         per_source_word * (std::ssize(rule.source) - rank);
}

const RuleGroup& RuleGroup::copy_to(Arena& arena) const {
  RuleGroup& copy = arena.add(*this);
  const auto own_lists = arena.copy(lists);
  copy.lists = own_lists, copy.options = arena.copy(options), copy.runs = arena.copy(runs);
  for (RuleList& list : own_lists) {
    list.group = &copy, list.runs = copy.runs.data();
    list.options = copy.options.subspan(list.options.data() - options.data(), list.options.size());
  }
  copy.source = arena.copy(source);
  if (has_own_rules) copy.rules = rules.copy_to(arena);
  return copy;
}

ScoredGrammar::ScoredGrammar(std::shared_ptr<const RuleSource> source,
                             std::shared_ptr<const Scorer> scorer, GrammarSettings settings)
    : source_(std::move(source)),
      scorer_(std::move(scorer)),
      settings_(std::move(settings)),
      cache_(settings_.cache_bytes) {
  for (FeatureId id = 0; id < names().features.size(); ++id) {
    own_names_.push_back(std::string(names().features[id]) + settings_.suffix);
  }
  for (const auto& name : own_names_) own_.push_back(weighted(name));
  for (const auto& count : settings_.counts) counts_.push_back(weighted(count.name));
  for (const LmFeature& lm : scorer_->lms) {
    lms_.push_back({scorer_->weight(lm), weighted(lm.unknown_name), {}, {}});
    for (WordId word = 0; lm.sequence == Sequence::kWords && word < names().target_words.size();
         ++word) {
      const WordId id =
          word < kFirstWord ? kUnknown : lm.model->word_id(names().target_words[word]);
      lms_.back().is_unknown.push_back(id == kUnknown);
      lms_.back().fragments.push_back(lm.model->fragment(id));
    }
  }
  if (scorer_->faithfulness) faithfulness_.emplace(*scorer_->faithfulness, names());
  dropped_ = weighted("Dropped"), invented_ = weighted("Invented");
  if (scorer_->word_biases.empty()) return;
  word_bias_ = weighted(kWordBias);
  for (WordId word = 0; word < std::ssize(names().target_words); ++word) {
    bias_of_word_.push_back(number_or_zero(scorer_->word_biases, names().target_words[word]));
  }
}

void ScoredGrammar::for_each_value(const Rule& rule, auto visit) const {
  for (std::size_t i = 0; i < rule.values.size(); ++i)
    visit(own_[rule.features[i]], rule.values[i]);
  for (std::size_t i = 0; i < counts_.size(); ++i)
    visit(counts_[i], settings_.counts[i].value(rule));
  for (const LmView& lm : lms_) {
    if (!lm.unknown.name.empty()) visit(lm.unknown, sum_of_words(rule, lm.is_unknown));
  }
  if (faithfulness_) {
    const auto [dropped, invented] = (*faithfulness_)(rule, settings_.trusts_links);
    visit(dropped_, dropped), visit(invented_, invented);
  }
  if (!bias_of_word_.empty()) visit(word_bias_, sum_of_words(rule, bias_of_word_));
  if (!settings_.more_features) return;
  for (const auto& [name, value] : settings_.more_features(to_plain(rule, names()))) {
    visit(weighted(name), value);
  }
}

const RuleGroup& ScoredGrammar::rules(Match match, Symbols pattern, GroupMemory& memory,
                                      Caches caches) const {
  const auto make = [&]() -> const RuleGroup& {
    return make_group(source_->rules(match.cursor, pattern), pattern, memory.arena, caches);
  };
  if (match.rules < kWorthCaching && !settings_.more_features) return make();
  const Hash key = hash_range(pattern);
  if (auto found = cache_.find(key)) return *memory.cached.emplace_back(std::move(found));
  const RuleGroup& group = make();
  cache_.add(key, group);
  return group;
}

const RuleGroup& ScoredGrammar::make_group(const RuleSet& set, Symbols pattern, Arena& arena,
                                           Caches caches) const {
  prefetch_parts(set.rules);
  const RuleArrays rules = set.owner ? set.rules.copy_to(arena) : set.rules;
  RuleGroup& group = arena.add(RuleGroup{this, arena.copy(pattern), rules, set.owner != nullptr});
  const int rank = rank_of(pattern);
  const std::size_t runs_each = (rank + 1) * lms_.size();
  const auto runs = arena.make<Run>(rules.size() * runs_each);
  auto options = arena.make<RuleList::Option>(rules.size());
  for (std::uint32_t i = 0; i < rules.size(); ++i) {
    const Rule rule = rules.rule(i, pattern);
    require_intact(is_intact(rule, rank, names()));
    double own = 0;
    for_each_value(rule, [&](Feature feature, double value) { own += feature.weight * value; });
    require_intact(std::isfinite(own));
    const float estimate = own + score_runs(rule, runs.subspan(i * runs_each, runs_each), caches);
    options[i] = {own, i, estimate};
  }
  std::ranges::sort(options, {}, [](auto& o) { return std::pair(-o.estimate, o.rule); });
  options = options.first(std::min(options.size(), settings_.table_limit));
  group.options = options, group.runs = runs;
  group.lists = make_lists(group, options, arena);
  return group;
}

void ScoredGrammar::for_each_feature(
    const Rule& rule, const std::function<void(std::string_view, double)>& visit) const {
  for_each_value(rule, [&](Feature feature, double value) { visit(feature.name, value); });
}

PlainRule ScoredGrammar::plain(const Rule& rule) const {
  PlainRule plain = to_plain({rule.lhs, rule.source, rule.target, {}, {}, rule.links}, names());
  auto& features = std::get<NamedValues>(plain);
  for_each_feature(rule, [&](auto name, double value) { features.emplace_back(name, value); });
  return plain;
}

// What the target word at this place adds to the sequence of one language model.
Scored ScoredGrammar::fragment(std::size_t lm, const Rule& rule, std::size_t place,
                               JoinCache& cache) const {
  switch (scorer_->lms[lm].sequence) {
    case Sequence::kWords:
      return lms_[lm].fragments[rule.target[place]];
    case Sequence::kCharacters:
      return characters_at(rule, place, names(), cache);
    default:
      return pair_at(rule, place, names(), cache);
  }
}

// Fills in the rule's runs and returns their weighted score. Sentence markers are left out: the
// search puts its own around every output.
double ScoredGrammar::score_runs(const Rule& rule, std::span<Run> runs, Caches caches) const {
  double total = 0;
  auto run = runs.begin();
  for (std::size_t lm = 0; lm < lms_.size(); ++lm) {
    for (std::size_t place = 0; place <= rule.target.size(); ++place, ++run) {
      Concatenation words(caches[lm]);
      if (place > 0) run->after = number_of(rule.target[place - 1]);
      for (; place < rule.target.size() && !is_nonterminal(rule.target[place]); ++place) {
        if (rule.target[place] < kFirstWord) continue;
        total += lms_[lm].weight * words.append(fragment(lm, rule, place, caches[lm]));
      }
      run->words = words.scored();
    }
  }
  return total;
}

}  // namespace chiasm
