#include "grammar/extract/grammar_text.hpp"

#include <cmath>

#include "grammar/io/rule_writer.hpp"

namespace chiasm {
namespace {

template <class Visit>
void for_each_rule(const PatternTree& tree, const Pattern& pattern, const ExtractedRules& extracted,
                   Visit visit) {
  for (int edges = 0; edges < kEdgeCases; ++edges) {
    const RuleArrays rules = extracted.with(edges);
    if (rules.size() == 0 || !tree.has_room(pattern, edges)) continue;
    const auto source = with_gaps(pattern.core, edges);
    for (std::size_t i = 0; i < rules.size(); ++i) {
      visit(rules.rule(i, source), extracted.counts[extracted.starts[edges] + i], edges);
    }
  }
}

template <class Visit>
void extract_all(const Bitext& bitext, const Branches& branches, Extractor& extractor,
                 Visit visit) {
  branches.walk([&](const Pattern& pattern) {
    const auto extracted =
        extractor.extract(bitext.corpus, bitext.limits, pattern.core, pattern.in_text);
    for_each_rule(branches.tree, pattern, extracted, visit);
    return extracted.viable;
  });
}

// The order of the gaps belongs to the pair, not to its target side.
Hash hash_target(Symbols target) {
  Hash hash = 0;
  for (Symbol symbol : target) hash = combine(hash, is_nonterminal(symbol) ? kGap : symbol);
  return hash;
}

}  // namespace

std::uint64_t TargetCounts::of(Hash target) const {
  const auto* slot = &slots[target >> shift];
  while (slot->first < target) ++slot;
  return slot->first == target ? slot->second : 1;
}

std::pair<std::vector<Hash>, std::vector<std::uint32_t>> count_targets(const Bitext& bitext,
                                                                       const Branches& branches) {
  std::vector<Hash> targets;
  std::vector<std::uint32_t> counts;
  Extractor extractor;
  extract_all(bitext, branches, extractor, [&](const Rule& rule, std::uint32_t count, int) {
    targets.push_back(hash_target(rule.target));
    counts.push_back(count);
  });
  return {std::move(targets), std::move(counts)};
}

std::string write_extracted(const Bitext& bitext, const Branches& branches, TargetCounts totals) {
  const RuleWriter writer(bitext.names, Syntax::kCdec);
  Extractor extractor(bitext.labels);
  std::vector<Symbol> source;
  std::string text;
  std::vector<FeatureId> features;
  std::vector<float> values;
  extract_all(bitext, branches, extractor, [&](Rule rule, std::uint32_t count, int edges) {
    const float total = totals.of(hash_target(rule.target));
    features.assign(rule.features.begin(), rule.features.end());
    values.assign(rule.values.begin(), rule.values.end());
    features.insert(features.begin() + 1, kFgivenE);
    values.insert(values.begin() + 1, std::log10(total / count));
    const auto labellings = extractor.labellings().of(rule.target, edges);
    if (!labellings.empty()) features.push_back(kLabelsGivenEF), values.push_back(0);
    source.assign(rule.source.begin(), rule.source.end());
    rule.source = source, rule.features = features, rule.values = values;
    if (labellings.empty()) writer.write(rule, text);
    float all = 0;
    for (const Labelling& own : labellings) all += own.count;
    for (const Labelling& own : labellings) {
      auto label = own.labels.begin();
      rule.lhs = *label++;
      for (Symbol& symbol : source)
        symbol = is_nonterminal(symbol) ? nonterminal(*label++) : symbol;
      values.back() = std::log10(all / own.count);
      writer.write(rule, text);
    }
  });
  return text;
}

std::string write_indexed(const CorpusIndex& index, const Branches& branches) {
  const RuleWriter writer(index.names(), Syntax::kCdec);
  std::string text;
  branches.walk([&](const Pattern& pattern) {
    const auto extracted = index.rules_of_core(pattern.core);
    if (!extracted) return false;
    for_each_rule(branches.tree, pattern, *extracted,
                  [&](const Rule& rule, std::uint32_t, int) { writer.write(rule, text); });
    return true;
  });
  return text;
}

}  // namespace chiasm
