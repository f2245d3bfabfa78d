#include "decoder/parse/constraints.hpp"

#include <numeric>

namespace chiasm {

ConstraintFilter::ConstraintFilter(std::vector<Constraint> constraints,
                                   std::vector<std::string> reserved, Position end)
    : constraints_(std::move(constraints)),
      reserved_(std::move(reserved)),
      is_inside_(end + 1),
      starting_(end + 1, -1),
      ordered_before_(end + 1) {
  for (std::int32_t number = 0; const auto& [span, forms, is_term, is_ordered] : constraints_) {
    starting_.at(span.begin) = number++;
    ordered_before_.at(span.end) = is_ordered;
    for (Position at = span.begin + 1; at < span.end; ++at) is_inside_[at] = true;
  }
  std::partial_sum(ordered_before_.begin(), ordered_before_.end(), ordered_before_.begin());
}

Marks ConstraintFilter::extended(Mark mark) {
  const Hash key = combine(combine(0, pair_key(mark.earlier, mark.place)), mark.constraint);
  const auto [id, is_new] = mark_ids_.try_emplace(key, marks_.size());
  if (is_new) marks_.push_back(mark);
  return id;
}

const ConstraintFilter::Spelled& ConstraintFilter::spelled(const ScoredGrammar& grammar) {
  const auto [own, is_new] = spelled_.try_emplace(reinterpret_cast<std::uintptr_t>(&grammar));
  if (!is_new) return own;
  const auto ids = [&](const std::vector<std::string>& words) {
    std::vector<WordId> found;
    for (const auto& word : words) found.push_back(grammar.names().target_words.find(word));
    return found;
  };
  for (const Constraint& constraint : constraints_) {
    std::ranges::transform(constraint.forms, std::back_inserter(own.forms.emplace_back()), ids);
  }
  std::erase(own.reserved = ids(reserved_), kUnknown);
  std::ranges::sort(own.reserved);
  return own;
}

const RuleList* ConstraintFilter::obeying(const RuleList& rules, Marks marks, Arena& arena) {
  if (marks == kNoMarks) {
    if (rules.grammar().settings().needs_constraint) return nullptr;
    if (reserved_.empty() || spelled(rules.grammar()).reserved.empty()) return &rules;
  }
  const Hash key = combine(combine(0, reinterpret_cast<std::uintptr_t>(&rules)), marks);
  const auto [list, is_new] = lists_.try_emplace(key);
  return is_new ? list = filtered(rules, marks, arena) : list;
}

const RuleList* ConstraintFilter::filtered(const RuleList& rules, Marks marks, Arena& arena) {
  own_marks_.clear(), placements_.clear();
  for (; marks != kNoMarks; marks = marks_[marks].earlier) own_marks_.push_back(marks_[marks]);
  std::ranges::reverse(own_marks_);
  const Spelled& words = spelled(rules.grammar());
  const auto options = arena.make<RuleList::Option>(rules.options.size());
  std::size_t kept = 0;
  for (std::size_t option = 0; option < rules.options.size(); ++option) {
    const std::size_t placed = placements_.size();
    if (obeys(rules.rule(option), rules.grammar().names(), words)) {
      options[kept++] = rules.options[option];
    } else {
      placements_.resize(placed);
    }
  }
  if (kept == 0) return nullptr;
  RuleList& list = arena.add(rules);
  list.options = options.first(kept), list.placements = arena.copy(std::span(placements_));
  return &list;
}

bool ConstraintFilter::obeys(const Rule& rule, const Names& names, const Spelled& spelled) {
  covered_.reset(), taken_.reset();
  std::ptrdiff_t last_ordered = -1;
  for (Mark mark : own_marks_) {
    std::ptrdiff_t at;
    if (mark.constraint == kNode) {
      const Symbol child = nonterminal(rank_of(rule.source.first(mark.place)));
      at = std::ranges::find(rule.target, child) - rule.target.begin();
    } else {
      if (!place(rule, mark, spelled)) return false;
      if (!constraints_[mark.constraint].is_ordered) continue;
      at = placements_.back().place;
    }
    if (std::exchange(last_ordered, at) > at) return false;
  }
  return has_only_copies(rule, names, spelled);
}

// Takes the first free stretch of the target that is a form, and is linked with the constraint.
bool ConstraintFilter::place(const Rule& rule, Mark mark, const Spelled& spelled) {
  const Constraint& constraint = constraints_[mark.constraint];
  const auto stretch = [](std::size_t begin, std::size_t size) {
    return ~std::bitset<kMaxRuleSide>() >> (kMaxRuleSide - size) << begin;
  };
  const auto own = stretch(mark.place, constraint.span.size());
  std::bitset<kMaxRuleSide> linked;
  for_each_link(rule, false,
                [&](std::size_t i, std::size_t j) { linked[j] = linked[j] || own[i]; });
  const auto& forms = spelled.forms[mark.constraint];
  for (std::uint32_t form = 0; form < forms.size(); ++form) {
    for (std::uint32_t at = 0; at + forms[form].size() <= rule.target.size(); ++at) {
      if (!std::ranges::equal(forms[form], rule.target.subspan(at, forms[form].size()))) continue;
      const auto words = stretch(at, forms[form].size());
      if ((words & taken_).any() || (words & linked).none()) continue;
      if (constraint.is_term && (linked & ~words).any()) continue;
      covered_ |= own, taken_ |= words;
      placements_.push_back({static_cast<std::uint32_t>(mark.constraint), form, at});
      return true;
    }
  }
  return false;
}

// Outside the constraints, whether the source has each reserved word as often as the target does.
bool ConstraintFilter::has_only_copies(const Rule& rule, const Names& names,
                                       const Spelled& spelled) const {
  auto used = covered_;
  for (std::size_t j = 0; j < rule.target.size(); ++j) {
    if (taken_[j] || !std::ranges::binary_search(spelled.reserved, rule.target[j])) continue;
    const WordId original = names.source_words.find(names.target_words[rule.target[j]]);
    std::size_t i = 0;
    while (i < rule.source.size() && (used[i] || rule.source[i] != original)) ++i;
    if (i == rule.source.size()) return false;
    used[i] = true;
  }
  return true;
}

}  // namespace chiasm
