#include "decoder/parse/constraints.hpp"

#include <numeric>

namespace chiasm {
namespace {

std::ptrdiff_t target_of_nonterminal(const Rule& rule, std::size_t place) {
  const Symbol child = nonterminal(rank_of(rule.source.first(place)));
  return std::ranges::find(rule.target, child) - rule.target.begin();
}

}  // namespace

ConstraintFilter::ConstraintFilter(std::vector<Constraint> constraints, Reserved reserved,
                                   Position end)
    : constraints_(std::move(constraints)),
      reserved_(std::move(reserved)),
      is_inside_(end + 1),
      starting_(end + 1, -1),
      ordered_before_(end + 1) {
  for (std::int32_t number = 0; const Constraint& constraint : constraints_) {
    const Span span = constraint.span;
    if (constraint.side) delimiters_.push_back(number);
    starting_.at(span.begin) = number++;
    ordered_before_.at(span.end) = constraint.is_ordered;
    for (Position at = span.begin + 1; at < span.end; ++at) is_inside_[at] = true;
  }
  std::partial_sum(ordered_before_.begin(), ordered_before_.end(), ordered_before_.begin());
}

// A node that has both delimiters of a pair has settled it, and may go anywhere.
Marks ConstraintFilter::after_node(Marks marks, std::uint32_t place, Span span) {
  const auto has = [&](std::int32_t number) {
    const Position at = constraints_.at(number).span.begin;
    return span.begin <= at && at < span.end;
  };
  for (std::int32_t number : delimiters_) {
    const std::int32_t partner = constraints_[number].partner;
    if (has(number) && (partner < 0 || !has(partner))) marks = extended({marks, place, number});
  }
  const bool has_order = ordered_before_[span.end] > ordered_before_[span.begin];
  return has_order && ordered_before_.back() > 1 ? extended({marks, place, kNode}) : marks;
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
  for (const auto& [word, closers] : reserved_) {
    const WordId id = grammar.names().target_words.find(word);
    if (id == kUnknown) continue;
    own.reserved.push_back(id), own.reserved_bits.set(std::uint8_t(id));
    for (WordId closer : ids(closers)) own.pairs.emplace_back(id, closer);
  }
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
  const RuleArrays& all = rules.group->rules;
  const auto targets = slice(all.targets, all.heads.front().target, all.heads.back().target);
  const auto is_reserved = [&](Symbol symbol) { return words.is_reserved(symbol); };
  if (own_marks_.empty() && std::ranges::none_of(targets, is_reserved)) return &rules;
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
  if (kept == rules.options.size() && placements_.empty()) return &rules;
  RuleList& list = arena.add(rules);
  list.options = options.first(kept), list.placements = arena.copy(std::span(placements_));
  return &list;
}

bool ConstraintFilter::obeys(const Rule& rule, const Names& names, const Spelled& spelled) {
  covered_.reset(), taken_.reset(), walls_.clear();
  std::ptrdiff_t last_ordered = -1;
  for (Mark mark : own_marks_) {
    const bool is_word = !is_nonterminal(rule.source[mark.place]);
    if (is_word && !place(rule, mark, spelled)) return false;
    const std::ptrdiff_t at =
        is_word ? placements_.back().place : target_of_nonterminal(rule, mark.place);
    const Constraint* constraint =
        mark.constraint == kNode ? nullptr : &constraints_[mark.constraint];
    if (constraint && constraint->side) {
      walls_.push_back({mark.constraint, mark.place, at});
    } else if (!constraint || constraint->is_ordered) {
      if (std::exchange(last_ordered, at) > at) return false;
    }
  }
  return std::ranges::all_of(walls_, [&](Wall wall) { return encloses(rule, wall); }) &&
         has_only_copies(rule, names, spelled);
}

// Whether just the symbols that lie between this delimiter and its partner are translated there.
bool ConstraintFilter::encloses(const Rule& rule, Wall wall) const {
  const Constraint& own = constraints_[wall.constraint];
  const auto partner = std::ranges::find(walls_, own.partner, &Wall::constraint);
  const std::ptrdiff_t edge = own.side > 0 ? std::ptrdiff_t{kMaxRuleSide} : -1;
  Wall first = wall, last = partner == walls_.end() ? Wall{kNode, edge, edge} : *partner;
  if (own.side < 0) std::swap(first, last);
  bool holds = first.target < last.target;
  const auto check = [&](std::ptrdiff_t i, std::ptrdiff_t j) {
    if (i == first.source || i == last.source) return;
    holds &= (first.source < i && i < last.source) == (first.target < j && j < last.target);
  };
  for (Wall other : walls_) check(other.source, other.target);
  for (std::size_t i = 0; i < rule.source.size(); ++i) {
    if (is_nonterminal(rule.source[i])) check(i, target_of_nonterminal(rule, i));
  }
  for (Link link : rule.links) {
    if (link.target != first.target && link.target != last.target) check(link.source, link.target);
  }
  return holds;
}

// Takes the first free stretch of the target that is a form, and is linked with the constraint.
// Aligners seldom link a delimiter well, so `encloses` judges its place instead.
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
      if ((words & taken_).any()) continue;
      if (!constraint.side && words.any() && (words & linked).none()) continue;
      if (constraint.is_term && (linked & ~words).any()) continue;
      covered_ |= own, taken_ |= words;
      placements_.push_back({static_cast<std::uint32_t>(mark.constraint), form, at});
      return true;
    }
  }
  return false;
}

// Outside the constraints, whether each reserved word is a copy, or is closed before any delimiter.
bool ConstraintFilter::has_only_copies(const Rule& rule, const Names& names,
                                       const Spelled& spelled) const {
  auto used = covered_, taken = taken_;
  for (std::size_t j = 0; j < rule.target.size(); ++j) {
    if (taken[j] || !spelled.is_reserved(rule.target[j])) continue;
    const WordId original = names.source_words.find(names.target_words[rule.target[j]]);
    std::size_t i = 0;
    while (i < rule.source.size() && (used[i] || rule.source[i] != original)) ++i;
    if (i < rule.source.size()) {
      used[i] = true;
      continue;
    }
    std::size_t end = j;
    do {
      if (++end == rule.target.size() || std::ranges::count(walls_, end, &Wall::target))
        return false;
    } while (taken[end] ||
             !std::ranges::count(spelled.pairs, std::pair(rule.target[j], rule.target[end])));
    taken[end] = true;
  }
  return true;
}

}  // namespace chiasm
