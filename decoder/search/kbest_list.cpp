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

// Calls `visit(i, j)` for the positions in the two yields of each pair of linked words.
void for_each_word_link(std::span<const Step> steps, auto visit) {
  // For each side, step and place in its rule, the position of the word there.
  const auto at = std::make_unique_for_overwrite<int[][2][kMaxRuleSide]>(steps.size());
  for (Side side : {kSource, kTarget}) {
    int position = 0;
    for_each_word(steps, side,
                  [&](auto step, auto place, auto) { at[step][side][place] = position++; });
  }
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for_each_link(steps[step].rule, false, [&](std::size_t i, std::size_t j) {
      visit(at[step][kSource][i], at[step][kTarget][j]);
    });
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
        own.push_back({rules->rule(option), &rules->grammar(), forest.nodes[bundle->head].span,
                       rules->placements_of(option)});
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

std::vector<std::pair<int, int>> KBestList::links(std::size_t rank) const {
  std::vector<std::pair<int, int>> links;
  for_each_word_link(steps.at(rank), [&](int i, int j) { links.emplace_back(i, j); });
  std::ranges::sort(links);
  return links;
}

std::vector<std::array<std::uint32_t, 3>> KBestList::placements(std::size_t rank) const {
  std::vector<std::array<std::uint32_t, 3>> found;
  std::uint32_t position = 0;
  for_each_word(steps.at(rank), kTarget, [&](auto step, auto place, auto) {
    for (const Placement& own : steps[rank][step].placements) {
      if (own.place == place) found.push_back({own.constraint, own.form, position});
    }
    ++position;
  });
  return found;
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
  for (const auto& own : steps) {
    const int source_start = out.source.size(), target_start = out.target.size();
    for_each_word_link(
        own, [&](int i, int j) { out.links.push_back({source_start + i, target_start + j}); });
    for (Side side : {kSource, kTarget}) {
      auto& text = side == kSource ? out.source : out.target;
      for_each_word(own, side, [&](auto, auto, auto word) {
        text.push_back((side == kSource ? source : target).find(word));
      });
      text.push_back(kSentenceEnd);
    }
  }
  return out;
}

}  // namespace chiasm
