#include "grammar/extract/extractor.hpp"

#include <cmath>
#include <numeric>

#include "base/hash.hpp"

namespace chiasm {
namespace {

// Visits each position of a span that lies in no gap, and each gap by its number, left to right.
template <class OnWord, class OnGap>
void walk(Span span, std::span<const Span> gaps, OnWord on_word, OnGap on_gap) {
  static_assert(kMaxGaps == 2);
  const std::size_t swapped = gaps.size() == 2 && gaps[1].begin < gaps[0].begin;
  Position position = span.begin;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    for (; position < gaps[i ^ swapped].begin; ++position) on_word(position);
    on_gap(i ^ swapped);
    position = gaps[i ^ swapped].end;
  }
  for (; position < span.end; ++position) on_word(position);
}

template <class OnWord>
void for_each_word(Span span, std::span<const Span> gaps, OnWord on_word) {
  walk(span, gaps, on_word, [](int) {});
}

// The place among a rule's symbols of a word that lies in no gap.
std::uint8_t place_of(Position position, Span span, std::span<const Span> gaps) {
  Position place = position - span.begin;
  for (Span gap : gaps) place -= gap.end <= position ? gap.size() - 1 : 0;
  return place;
}

// Of kExtractedFeatures and then kShapeFeatures. kFgivenE lies between them, and is left out.
constexpr auto kFeatureIds = [] {
  std::array<FeatureId, kExtractedFeatures.size() + kShapeFeatures.size()> ids;
  std::iota(ids.begin(), ids.end(), kFirstWord);
  std::iota(ids.end() - kShapeFeatures.size(), ids.end(), kFgivenE + 1);
  return ids;
}();

}  // namespace

std::vector<Symbol> with_gaps(Symbols core, int edges) {
  std::vector<Symbol> pattern(core.begin(), core.end());
  if (edges & kLeftGap) pattern.insert(pattern.begin(), kGap);
  if (edges & kRightGap) pattern.push_back(kGap);
  return pattern;
}

Names extracted_names(Vocabulary source_words, Vocabulary target_words, Vocabulary labels,
                      bool shapes) {
  Names names{std::move(source_words), std::move(target_words), std::move(labels), {}};
  require_intact(names.labels.add("X") == kLabelX);
  for (auto feature : kExtractedFeatures) names.features.add(feature);
  names.features.add("FgivenE");
  if (!shapes && names.labels.size() > kLabelX + 1) names.features.add("LabelsGivenEF");
  if (!shapes) return names;
  for (auto feature : kShapeFeatures) names.features.add(feature);
  return names;
}

ExtractedRules Extractor::extract(const AlignedCorpus& corpus, const ExtractionLimits& limits,
                                  Symbols core, std::span<const Occurrence> occurrences,
                                  std::size_t max_rules) {
  corpus_ = corpus, limits_ = limits;
  tally_of_target_.clear(), rules_.clear(), counts_.clear(), labellings_.clear();
  for (auto& tallies : tallies_) tallies.clear();
  ExtractedRules out;
  for (occurrence_ = 0; occurrence_ < occurrences.size(); ++occurrence_) {
    out.viable |= visit(occurrences[occurrence_], core);
  }
  for (int edges = 0; edges < kEdgeCases; ++edges) {
    write(edges, occurrences.size(), max_rules);
    out.starts[edges + 1] = counts_.size();
  }
  sum_labellings();
  out.all = rules_.view(kFeatureIds), out.counts = counts_;
  return out;
}

bool Extractor::is_phrase(const Phrase& phrase) const {
  return corpus_.is_consistent(phrase.target) && phrase.target.span.size() <= limits_.max_span &&
         (!limits_.tight || (corpus_.source.is_linked(phrase.source.begin) &&
                             corpus_.source.is_linked(phrase.source.end - 1)));
}

// Counts the rules of one occurrence, and says whether its own gaps are phrases.
bool Extractor::visit(const Occurrence& occurrence, Symbols pattern) {
  const int rank = rank_of(pattern), size = pattern.size();
  const auto gaps = std::span(occurrence.gaps).first(rank);
  inner_gaps_.clear();
  std::uint32_t links_in_gaps = 0;
  for (Span gap : gaps) {
    inner_gaps_.push_back({gap, corpus_.project(gap)});
    if (!is_phrase(inner_gaps_.back())) return false;
    links_in_gaps += inner_gaps_.back().target.links;
  }
  const Phrase core{occurrence.span, corpus_.project(occurrence.span)};
  if (core.target.links == links_in_gaps) return true;  // A rule needs a linked word.

  source_cost_ = 0;
  for_each_word(core.source, gaps,
                [&](Position i) { source_cost_ += corpus_.source.lexical_cost(i); });
  for (auto& spans : counted_) spans.clear();
  try_rule(core, nullptr, nullptr, 0);
  if (!limits_.allow(size + 1, rank + 1)) return true;

  find_edge_gaps(core, kLeftGap, left_gaps_);
  find_edge_gaps(core, kRightGap, right_gaps_);
  for (const Phrase& left : left_gaps_) try_rule(core, &left, nullptr, kLeftGap);
  for (const Phrase& right : right_gaps_) try_rule(core, nullptr, &right, kRightGap);
  if (!limits_.allow(size + 2, rank + 2)) return true;
  for (const Phrase& left : left_gaps_) {
    for (const Phrase& right : right_gaps_) {
      if (right.source.end - left.source.begin > limits_.max_span) break;
      try_rule(core, &left, &right, kLeftGap | kRightGap);
    }
  }
  return true;
}

// The phrases that touch one edge of the core, narrowest first.
void Extractor::find_edge_gaps(const Phrase& core, int edge, std::vector<Phrase>& gaps) const {
  gaps.clear();
  const Position start = edge == kLeftGap ? core.source.begin : core.source.end;
  Phrase gap{{start, start}, {}};
  while (core.source.size() + gap.source.size() < limits_.max_span) {
    const Position next = edge == kLeftGap ? --gap.source.begin : gap.source.end++;
    if (!corpus_.source.is_word(next)) return;
    gap.target = gap.target + corpus_.project({next, next + 1});
    const Span taken = core.target.span;
    if (gap.target.span.contains(taken.begin) || gap.target.span.contains(taken.end - 1)) return;
    if (is_phrase(gap)) gaps.push_back(gap);
  }
}

// Counts the rule that the core makes with these edge gaps, if together they are a phrase.
void Extractor::try_rule(const Phrase& core, const Phrase* left, const Phrase* right, int edges) {
  Phrase whole = core;
  if (left) whole = {{left->source.begin, whole.source.end}, whole.target + left->target};
  if (right) whole = {{whole.source.begin, right->source.end}, whole.target + right->target};
  if (repeats(whole.target.span, edges) || !is_phrase(whole)) return;
  if (labels_.table.empty()) counted_[edges].push_back(whole.target.span);

  Instance instance{whole.source, whole.target.span, 0, {}, {}};
  const auto add_gap = [&](const Phrase& gap) {
    instance.source_gaps[instance.rank] = gap.source;
    instance.target_gaps[instance.rank++] = gap.target.span;
  };
  if (left) add_gap(*left);
  for (const Phrase& gap : inner_gaps_) add_gap(gap);
  if (right) add_gap(*right);
  if (limits_.tight) {
    count(instance, edges);
  } else {
    loosen(instance, 0, edges);
  }
}

// Wider edge gaps give the rules that narrower ones gave, unless they reach other unlinked words.
bool Extractor::repeats(Span target, int edges) const {
  const auto is_new = [&](Position own, Position earlier, Position beyond) {
    return own != earlier && !limits_.tight && is_unlinked_target(beyond);
  };
  return std::ranges::any_of(counted_[edges], [&](Span earlier) {
    return target.begin <= earlier.begin && earlier.end <= target.end &&
           !is_new(target.begin, earlier.begin, target.begin - 1) &&
           !is_new(target.end, earlier.end, target.end);
  });
}

bool Extractor::is_unlinked_target(Position position) const {
  return corpus_.target.is_word(position) && !corpus_.target.is_linked(position);
}

// Counts every way to move the target boundaries outwards over unlinked words. They are numbered
// left and right of the whole phrase, and then of each gap; those before `boundary` are settled.
void Extractor::loosen(Instance instance, int boundary, int edges) {
  if (boundary == 2 * (instance.rank + 1)) return count(instance, edges);
  const bool is_gap = boundary >= 2, leftwards = boundary % 2 == 0;
  Span& span = is_gap ? instance.target_gaps[boundary / 2 - 1] : instance.target;
  while (span.size() <= limits_.max_span) {
    loosen(instance, boundary + 1, edges);
    const Position next = leftwards ? span.begin - 1 : span.end;
    if (!is_unlinked_target(next)) return;
    if (is_gap && (!instance.target.contains(next) || instance.target_gaps[0].contains(next))) {
      return;
    }
    leftwards ? --span.begin : ++span.end;
  }
}

// Adds an instance to the tally of its target side, once for each occurrence.
void Extractor::count(const Instance& instance, int edges) {
  Hash target = 0;
  float target_cost = 0;
  walk(
      instance.target, std::span(instance.target_gaps).first(instance.rank),
      [&](Position j) {
        target = with_symbol(target, corpus_.target.words[j]);
        target_cost += corpus_.target.lexical_cost(j);
      },
      [&](int gap) { target = with_symbol(target, nonterminal(gap)); });

  const Hash rule = combine(target, edges);
  if (!labels_.table.empty()) {
    // Until they are summed, `count` says which occurrence this is.
    Labelling own{rule, {labels_.of(instance.target)}, occurrence_};
    for (int i = 0; i < instance.rank; ++i) own.labels[i + 1] = labels_.of(instance.target_gaps[i]);
    labellings_.push_back(own);
  }
  auto& tallies = tallies_[edges];
  const auto [place, is_new] = tally_of_target_.try_emplace(rule, tallies.size());
  if (is_new) return tallies.push_back({instance, source_cost_, target_cost, 1, occurrence_});
  Tally& tally = tallies[place];
  tally.count += std::exchange(tally.last_occurrence, occurrence_) != occurrence_;
  if (source_cost_ + target_cost < tally.source_cost + tally.target_cost) {
    tally = {instance, source_cost_, target_cost, tally.count, occurrence_};
  }
}

void Extractor::sum_labellings() {
  std::ranges::sort(labellings_);
  std::size_t size = 0;
  for (Labelling own :
       std::ranges::subrange(labellings_.begin(), std::ranges::unique(labellings_).begin())) {
    Labelling* last = size ? &labellings_[size - 1] : nullptr;
    if (last && last->rule == own.rule && last->labels == own.labels) {
      ++last->count;
    } else {
      labellings_[size++] = {own.rule, own.labels, 1};
    }
  }
  labellings_.resize(size);
}

void Extractor::write(int edges, std::size_t occurrences, std::size_t max_rules) {
  auto& tallies = tallies_[edges];
  double total = 0;
  for (const Tally& tally : tallies) total += tally.count;
  if (tallies.size() > max_rules) {
    // The highest count first, and of equals the lowest cost.
    std::ranges::stable_sort(tallies, {}, [](const Tally& tally) {
      return std::pair(~tally.count, tally.source_cost + tally.target_cost);
    });
    tallies.resize(max_rules);
  }
  for (const Tally& tally : tallies) {
    const float count = tally.count;
    const std::array<float, kExtractedFeatures.size()> values{
        std::log10(static_cast<float>(total) / count),  // EgivenF
        std::log10(occurrences / count),                // EgivenFCoherent
        std::log10(1.0f + occurrences),                 // SampleCountF
        std::log10(1 + count),                          // CountEF
        tally.target_cost,                              // LexEgivenF
        tally.source_cost,                              // LexFgivenE
        static_cast<float>(total == 1),                 // IsSingletonF
        static_cast<float>(count == 1),                 // IsSingletonFE
    };
    rules_.values.insert(rules_.values.end(), values.begin(), values.end());
    if (limits_.shapes) write_shape(tally);
    write_target_and_links(tally.best);
    rules_.finish(kLabelX, 0);
    counts_.push_back(tally.count);
  }
}

void Extractor::write_shape(const Tally& tally) {
  const Instance& rule = tally.best;
  const auto unlinked = [&](const CorpusSide& side, Span span, std::span<const Span> gaps) {
    float words = 0;
    for_each_word(span, gaps.first(rule.rank), [&](Position i) { words += !side.is_linked(i); });
    return words;
  };
  // A gap has moved if it lies before a linked word or gap on one side and after it on the other.
  bool reorders = rule.rank == 2 && rule.target_gaps[1].begin < rule.target_gaps[0].begin;
  for_each_word(rule.source, std::span(rule.source_gaps).first(rule.rank), [&](Position i) {
    corpus_.for_each_target({i, i + 1}, [&](Position j) {
      for (int gap = 0; gap < rule.rank; ++gap) {
        reorders |= (i < rule.source_gaps[gap].begin) != (j < rule.target_gaps[gap].begin);
      }
    });
  });
  const std::array<float, kShapeFeatures.size()> values{
      unlinked(corpus_.source, rule.source, rule.source_gaps),  // UnlinkedF
      unlinked(corpus_.target, rule.target, rule.target_gaps),  // UnlinkedE
      static_cast<float>(reorders),                             // Reordering
      1,                                                        // Rules
      static_cast<float>(rule.rank == 2),                       // TwoGaps
      static_cast<float>(tally.count <= 2),                     // IsRareFE
  };
  rules_.values.insert(rules_.values.end(), values.begin(), values.end());
}

void Extractor::write_target_and_links(const Instance& instance) {
  const auto source_gaps = std::span(instance.source_gaps).first(instance.rank);
  const auto target_gaps = std::span(instance.target_gaps).first(instance.rank);
  walk(
      instance.target, target_gaps,
      [&](Position j) { rules_.targets.push_back(corpus_.target.words[j]); },
      [&](int gap) { rules_.targets.push_back(nonterminal(gap)); });
  for_each_word(instance.source, source_gaps, [&](Position i) {
    corpus_.for_each_target({i, i + 1}, [&](Position j) {
      rules_.links.push_back(
          {place_of(i, instance.source, source_gaps), place_of(j, instance.target, target_gaps)});
    });
  });
}

}  // namespace chiasm
