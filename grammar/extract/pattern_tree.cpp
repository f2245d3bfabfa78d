#include "grammar/extract/pattern_tree.hpp"

namespace chiasm {
namespace {

// Each occurrence with one more word, next to it or after a new gap, sorted by that word.
std::vector<Occurrence> extend(std::span<const WordId> text, Symbols core,
                               std::span<const Occurrence> occurrences, bool gap,
                               Position max_span) {
  std::vector<Occurrence> longer;
  for (Position p = 0; core.empty() && p < text.size(); ++p) {
    if (text[p] >= kFirstWord) longer.push_back({{p, p + 1}});
  }
  const int rank = rank_of(core);
  for (const Occurrence& at : occurrences) {
    const Position limit = std::min(at.span.begin + max_span, gap ? UINT32_MAX : at.span.end + 1);
    for (Position p = at.span.end; p < limit && text[p] != kSentenceEnd; ++p) {
      if (gap && p == at.span.end) continue;
      longer.push_back(at);
      longer.back().span.end = p + 1;
      if (gap) longer.back().gaps[rank] = {at.span.end, p};
    }
  }
  std::ranges::stable_sort(longer, {}, [&](const Occurrence& at) { return text[at.span.end - 1]; });
  return longer;
}

std::vector<Occurrence> ending_with(WordId word, const std::vector<Occurrence>& sorted,
                                    std::span<const WordId> text) {
  const auto range = std::ranges::equal_range(
      sorted, word, {}, [&](const Occurrence& at) { return text[at.span.end - 1]; });
  return {range.begin(), range.end()};
}

}  // namespace

std::vector<Pattern> PatternTree::children(const Pattern& pattern) const {
  std::vector<Pattern> children;
  const auto& core = pattern.core;
  for (bool gap : {false, true}) {
    if (!limits.allow(core.size() + gap + 1, rank_of(core) + gap) || (gap && core.empty())) break;
    const auto in_text = extend(text, core, pattern.in_text, gap, limits.max_span);
    const auto in_filter = filter ? extend(*filter, core, pattern.in_filter, gap, limits.max_span)
                                  : std::vector<Occurrence>{};
    for (std::size_t next = 0; next < in_text.size();) {
      const WordId word = text[in_text[next].span.end - 1];
      Pattern child{with_gaps(core, gap ? kRightGap : 0), ending_with(word, in_text, text), {}};
      child.core.push_back(word);
      next += child.in_text.size();
      if (filter) child.in_filter = ending_with(word, in_filter, *filter);
      if (!filter || !child.in_filter.empty()) children.push_back(std::move(child));
    }
  }
  return children;
}

bool PatternTree::has_room(const Pattern& pattern, int edges) const {
  const CorpusSide side{{filter.value_or(text)}};
  const bool left = edges & kLeftGap, right = edges & kRightGap;
  return std::ranges::any_of(filter ? pattern.in_filter : pattern.in_text, [&](const auto& at) {
    return at.span.size() + left + right <= limits.max_span &&
           (!left || side.is_word(at.span.begin - 1)) && (!right || side.is_word(at.span.end));
  });
}

void PatternTree::walk(const Pattern& pattern, bool deep,
                       const std::function<bool(const Pattern&)>& visit) const {
  if (!visit(pattern) || !deep) return;
  for (const Pattern& child : children(pattern)) walk(child, true, visit);
}

}  // namespace chiasm
