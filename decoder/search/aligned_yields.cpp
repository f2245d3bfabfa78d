#include "decoder/search/aligned_yields.hpp"

namespace chiasm {
namespace {

// A step, with where its children are among the steps, and where its words went.
struct Node {
  Rule rule;
  const Names* names;
  std::vector<std::size_t> children{};
  std::vector<std::int32_t> source_places{}, target_places{};
};

class Speller {
 public:
  Speller(const Vocabulary& source, const Vocabulary& target) : source_(source), target_(target) {}

  void add(std::span<const Step> steps) {
    nodes_.clear();
    nodes_.reserve(steps.size());
    spell_source(steps);
    spell_target(nodes_.front());
    for (const Node& node : nodes_) link(node);
    out.source.push_back(kSentenceEnd);
    out.target.push_back(kSentenceEnd);
  }

  AlignedYields out;

 private:
  // Steps come in the order that this visits them.
  void spell_source(std::span<const Step> steps) {
    const Step& step = steps[nodes_.size()];
    Node& node = nodes_.emplace_back(step.rules->rule(step.option), &step.rules->grammar().names());
    for (Symbol symbol : node.rule.source) {
      node.source_places.push_back(write(symbol, node.names->source_words, source_, out.source));
      if (!is_nonterminal(symbol)) continue;
      node.children.push_back(nodes_.size());
      spell_source(steps);
    }
  }

  void spell_target(Node& node) {
    for (Symbol symbol : node.rule.target) {
      node.target_places.push_back(write(symbol, node.names->target_words, target_, out.target));
      if (is_nonterminal(symbol)) spell_target(nodes_[node.children[number_of(symbol)]]);
    }
  }

  // The place that a word takes in `text`, or -1 for any other symbol.
  static std::int32_t write(Symbol symbol, const Vocabulary& from, const Vocabulary& to,
                            std::vector<WordId>& text) {
    if (symbol < kFirstWord) return -1;
    text.push_back(to.find(spelling(from, symbol)));
    return text.size() - 1;
  }

  void link(const Node& node) {
    const auto join = [&](std::int32_t i, std::int32_t j) {
      if (i >= 0 && j >= 0) out.links.push_back({i, j});
    };
    for (auto [i, j] : node.rule.links) join(node.source_places[i], node.target_places[j]);
    if (!node.rule.links.empty()) return;
    for (auto i : node.source_places) {
      for (auto j : node.target_places) join(i, j);
    }
  }

  const Vocabulary &source_, &target_;
  std::vector<Node> nodes_;
};

}  // namespace

AlignedYields aligned_yields(const Readout& list, const Vocabulary& source,
                             const Vocabulary& target) {
  Speller speller(source, target);
  for (const auto& steps : list.steps) speller.add(steps);
  return std::move(speller.out);
}

}  // namespace chiasm
