#include "decoder/search/kbest_list.hpp"

#include "decoder/search/kbest.hpp"

namespace chiasm {
namespace {

enum Side { kSource, kTarget };

// Calls `visit(step, place, word)` for each word of one side's yield, in order.
template <class Visit>
void for_each_word(std::span<const Step> steps, Side side, Visit visit) {
  for (std::vector<std::pair<std::size_t, std::size_t>> stack{{0, 0}}; !stack.empty();) {
    const auto [step, place] = stack.back();
    const Symbols symbols = side == kSource ? steps[step].rule.source : steps[step].rule.target;
    const Names& names = steps[step].grammar->names();
    if (stack.back().second++ == symbols.size()) {
      stack.pop_back();
    } else if (const Symbol symbol = symbols[place]; is_nonterminal(symbol)) {
      int older = side == kSource ? rank_of(symbols.first(place)) : number_of(symbol);
      std::size_t child = step + 1;
      while (older--) child = steps[child].end;
      stack.emplace_back(child, 0);
    } else if (!is_marker(symbol)) {
      visit(step, place, (side == kSource ? names.source_words : names.target_words)[symbol]);
    }
  }
}

}  // namespace

KBestList::KBestList(const Hypergraph& forest, std::size_t count, bool distinct) {
  const EdgeList edges(forest);
  const std::function target_of = [&](KBest::EdgeId edge) -> TargetSide {
    const auto [bundle, option] = edges.origins[edge];
    if (!bundle->rules) return {{}, nullptr};
    return {bundle->rules->rule(option).target, &bundle->rules->grammar().names().target_words};
  };
  KBest kbest({edges.starts, edges.tails, edges.scores}, distinct ? target_of : nullptr);
  for (const auto& derivation : kbest.best(count)) {
    scores.push_back(derivation.score);
    auto& own = steps.emplace_back();
    tables_.push_back(&forest.tables);
    edges_.emplace_back();
    for (KBest::EdgeId edge : derivation.edges) {
      const auto [bundle, option] = edges_.back().emplace_back(edges.origins[edge]);
      if (const RuleList* rules = bundle->rules) {
        own.push_back({rules->rule(option), &rules->grammar(), forest.nodes[bundle->head].span});
      }
    }
    for (std::size_t step = own.size(); step-- > 0;) {
      std::size_t& end = own[step].end = step + 1;
      for (int children = rank_of(own[step].rule.source); children--;) end = own[end].end;
    }
  }
}

KBestList::KBestList(KBestList first, const KBestList& second) : KBestList(std::move(first)) {
  std::ranges::copy(second.scores, std::back_inserter(scores));
  std::ranges::copy(second.steps, std::back_inserter(steps));
  std::ranges::copy(second.tables_, std::back_inserter(tables_));
  std::ranges::copy(second.edges_, std::back_inserter(edges_));
}

std::vector<std::string_view> KBestList::words(std::size_t rank) const {
  std::vector<std::string_view> words;
  for_each_word(steps.at(rank), kTarget, [&](auto, auto, auto word) { words.push_back(word); });
  return words;
}

std::pair<std::vector<std::string>, std::vector<double>> KBestList::features(
    const std::vector<std::size_t>& ranks) const {
  Vocabulary names;
  std::vector<std::vector<double>> rows;
  for (std::size_t rank : ranks) {
    auto& row = rows.emplace_back(names.size());
    for (EdgeList::Origin edge : edges_.at(rank)) {
      for_each_feature(*tables_[rank], edge, [&](std::string_view name, double value) {
        const FeatureId feature = names.add(name);
        row.resize(names.size());
        row[feature] += value;
      });
    }
  }
  std::pair<std::vector<std::string>, std::vector<double>> out;
  for (FeatureId id = kFirstWord; id < names.size(); ++id) out.first.emplace_back(names[id]);
  for (auto& row : rows) {
    row.resize(names.size());
    out.second.insert(out.second.end(), row.begin() + kFirstWord, row.end());
  }
  return out;
}

AlignedYields KBestList::aligned(const Vocabulary& source, const Vocabulary& target) const {
  AlignedYields out;
  // For each side, step and place in its rule, the position of the word there.
  std::vector<std::array<std::int32_t, kMaxRuleSide>> at[2];
  for (const auto& own : steps) {
    for (Side side : {kSource, kTarget}) {
      auto& text = side == kSource ? out.source : out.target;
      at[side].resize(std::max(at[side].size(), own.size()));
      for_each_word(own, side, [&](auto step, auto place, auto word) {
        at[side][step][place] = text.size();
        text.push_back((side == kSource ? source : target).find(word));
      });
      text.push_back(kSentenceEnd);
    }
    for (std::size_t step = 0; step < own.size(); ++step) {
      for_each_link(own[step].rule, false, [&](std::size_t i, std::size_t j) {
        out.links.push_back({at[kSource][step][i], at[kTarget][step][j]});
      });
    }
  }
  return out;
}

}  // namespace chiasm
