#include "decoder/search/readout.hpp"

#include "decoder/search/kbest.hpp"

namespace chiasm {
namespace {

TargetSide target_of(const RuleList* rules, std::uint32_t option) {
  if (!rules) return {{}, nullptr};
  return {rules->rule(option).target, &rules->grammar().names().target_words};
}

}  // namespace

Readout read_best(const Hypergraph& forest, std::size_t count, bool distinct) {
  const EdgeList edges(forest);
  const std::function target = [&](KBest::EdgeId edge) {
    return target_of(edges.origins[edge].bundle->rules, edges.origins[edge].option);
  };
  KBest kbest({edges.starts, edges.tails, edges.scores}, distinct ? target : nullptr);

  Readout out{&forest.legend};
  while (out.scores.size() < count) {
    const auto derivation = kbest.get(out.scores.size());
    if (!derivation) break;
    out.scores.push_back(derivation->score);
    auto& steps = out.steps.emplace_back();
    auto& origins = out.edges.emplace_back();
    for (KBest::EdgeId edge : derivation->edges) {
      const auto [bundle, option] = origins.emplace_back(edges.origins[edge]);
      if (bundle->rules) steps.push_back({bundle->rules, option, forest.nodes[bundle->head].span});
    }
  }
  return out;
}

// Backwards through the steps, each rule finds its children's words on a stack, the first on top.
std::vector<std::string_view> Readout::words(std::size_t number) const {
  std::vector<std::vector<std::string_view>> stack;
  for (const Step& step : steps.at(number) | std::views::reverse) {
    const auto [symbols, vocabulary] = target_of(step.rules, step.option);
    std::vector<std::string_view> words;
    for (Symbol symbol : symbols) {
      if (is_nonterminal(symbol)) {
        const auto& child = stack.rbegin()[number_of(symbol)];
        words.insert(words.end(), child.begin(), child.end());
      } else if (!is_marker(symbol)) {
        words.push_back((*vocabulary)[symbol]);
      }
    }
    stack.resize(stack.size() - step.rules->rank);
    stack.push_back(std::move(words));
  }
  return std::move(stack.back());
}

Readout::Features Readout::features(const std::vector<std::size_t>& numbers) const {
  Vocabulary names;
  std::vector<std::vector<double>> rows;
  for (std::size_t number : numbers) {
    auto& row = rows.emplace_back(names.size());
    for (EdgeList::Origin edge : edges.at(number)) {
      for_each_feature(*legend, edge, [&](std::string_view name, double value) {
        const FeatureId feature = names.add(name);
        row.resize(names.size());
        row[feature] += value;
      });
    }
  }
  Features out;
  for (FeatureId id = kFirstWord; id < names.size(); ++id) out.names.emplace_back(names[id]);
  for (auto& row : rows) {
    row.resize(names.size());
    out.rows.insert(out.rows.end(), row.begin() + kFirstWord, row.end());
  }
  return out;
}

}  // namespace chiasm
