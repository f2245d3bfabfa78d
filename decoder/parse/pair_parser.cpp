#include "decoder/parse/pair_parser.hpp"

#include "base/flat_map.hpp"
#include "base/interrupts.hpp"
#include "decoder/limits.hpp"
#include "decoder/parse/cycles.hpp"

namespace chiasm {
namespace {

class PairParser {
 public:
  PairParser(const Hypergraph& chart, const Lattice& target, const Guide& guide)
      : chart_(chart), target_(target), guide_(guide), splits_(chart.nodes.size()) {
    result_.tables = chart.tables;
  }

  Hypergraph parse() {
    for (const auto& [nodes, cyclic] : components(chart_)) {
      // In a cycle the splits are first grown to a fixed point, so that each edge is added once.
      adding_edges_ = false;
      for (std::size_t known = SIZE_MAX; cyclic && known != result_.nodes.size();) {
        known = result_.nodes.size();
        for (NodeId node : nodes) split(node);
      }
      adding_edges_ = true;
      for (NodeId node : nodes) split(node);
    }
    if (chart_.nodes.empty() || splits_[chart_.goal()].empty()) return {};
    result_.sort_bundles();
    return std::move(result_);
  }

 private:
  // A node of the result: a source node over one target span.
  struct Split {
    Position end;
    NodeId node;
  };

  // Finds the target spans that a source node can yield, under each of its rules.
  void split(NodeId node) {
    if (chart_.is_partial(node)) return;
    bound(chart_.nodes[node].span);
    for (const Bundle& bundle : chart_.bundles_of(node)) {
      poll_();
      bundle_ = &bundle;
      if (!bundle.rules) {
        accept(bundle);
        continue;
      }
      if (bundle.rules->rank > kMaxPairRank) {
        throw InputError("Sentence pairs can be parsed with rules of up to " +
                         std::to_string(kMaxPairRank) + " nonterminals, and " +
                         std::to_string(bundle.rules->rank) + " are in one that applies here. " +
                         "Split that rule.");
      }
      if (std::ranges::any_of(bundle.tails, [&](NodeId tail) { return yields_nothing(tail); })) {
        continue;
      }
      for (const auto& [option, symbols] : possible_options(*bundle.rules)) {
        option_ = option, symbols_ = symbols;
        unpack(bundle.tails, bundle.rules->rank);
      }
    }
  }

  void bound(Span source) {
    begins_ = ends_ = {0, target_.end()};
    if (guide_.windows.empty()) return;
    begins_ = {target_.end(), target_.end()}, ends_ = {0, 0};
    for (Position at = source.begin; at < source.end; ++at) {
      const auto [first, last] = guide_.windows.at(at);
      begins_ = {std::min(begins_.first, first), std::min(begins_.second, last)};
      ends_ = {std::max(ends_.first, first), std::max(ends_.second, last)};
    }
  }

  bool yields_nothing(NodeId tail) const {
    return tail != kNoNode && !chart_.is_partial(tail) && splits_[tail].empty();
  }

  // The goal must yield the whole target.
  void accept(const Bundle& goal_bundle) {
    for (const auto [end, node] : splits_from(goal_bundle.tails[0], 0)) {
      if (end != target_.end()) continue;
      result_.bundles.push_back({split_of(goal_bundle.head, 0, end), {node, kNoNode}});
    }
  }

  // The options whose words all occur in the target, with their target sides in its ids.
  using Options = std::vector<std::pair<std::uint32_t, std::vector<Symbol>>>;
  const Options& possible_options(const RuleList& rules) {
    const auto [entry, is_new] = options_.try_emplace(&rules);
    const Vocabulary& words = rules.grammar().names().target_words;
    for (std::uint32_t option = 0; is_new && option < rules.options.size(); ++option) {
      spelled_.clear();
      for (Symbol symbol : rules.rule(option).target) {
        if (is_marker(symbol)) continue;
        spelled_.push_back(is_nonterminal(symbol) ? symbol : target_.words.find(words[symbol]));
        if (spelled_.back() == kUnknown) break;
      }
      if (spelled_.empty() || spelled_.back() != kUnknown)
        entry->second.push_back({option, spelled_});
    }
    return entry->second;
  }

  // Tries each way to find the first `rank` children in the source.
  void unpack(Tails tails, int rank) {
    poll_();
    if (rank <= 2) {
      std::copy_n(tails.begin(), rank, children_.begin());
      for (begin_ = begins_.first; begin_ <= begins_.second; ++begin_) match(0, begin_);
      return;
    }
    children_[rank - 1] = tails[1];
    if (splits_[tails[1]].empty()) return;
    for (const Bundle& partial : chart_.bundles_of(tails[0])) {
      partials_[rank - 2] = &partial;
      unpack(partial.tails, rank - 1);
    }
  }

  // Matches the target side's symbols from `next` on, with the target read up to `position`.
  void match(std::size_t next, Position position) {
    poll_();
    if (position > ends_.second) return;
    if (next == symbols_.size()) {
      if (position >= ends_.first) add_edge(split_of(bundle_->head, begin_, position));
      return;
    }
    const Symbol symbol = symbols_[next];
    if (!is_nonterminal(symbol)) {
      if (!guide_.anchors.empty() && misplaces(next, position)) return;
      for (const auto& arc : target_.arcs_from[position]) {
        if (arc.word == symbol) match(next + 1, arc.to);
      }
      return;
    }
    const int child = number_of(symbol);
    // By index, because in a cycle the list grows while it is read.
    for (std::size_t i = 0; i < splits_from(children_[child], position).size(); ++i) {
      const auto [end, node] = splits_from(children_[child], position)[i];
      found_[child] = node;
      match(next + 1, end);
    }
  }

  bool misplaces(std::size_t place, Position position) const {
    return std::ranges::any_of(bundle_->rules->placements_of(option_), [&](const Placement& own) {
      const auto anchor = guide_.anchors.find(own.constraint);
      return own.place == place && anchor != guide_.anchors.end() && anchor->second != position;
    });
  }

  // For the rule just matched, with new partial nodes if it has over two children.
  void add_edge(NodeId head) {
    if (!adding_edges_) return;
    const int rank = bundle_->rules->rank;
    Tails tails{rank > 0 ? found_[0] : kNoNode, rank > 1 ? found_[1] : kNoNode};
    for (int child = 2; child < rank; ++child) {
      Bundle partial = *partials_[child - 1];
      partial.head = add_node(partial.head);
      partial.tails = std::exchange(tails, {partial.head, found_[child]});
      result_.bundles.push_back(partial);
    }
    result_.bundles.push_back(
        {head, tails, bundle_->features, bundle_->score, bundle_->rules, option_, option_ + 1});
    require_small(result_.bundles.size(), "Use shorter sentences or fewer rules.");
  }

  std::span<const Split> splits_from(NodeId node, Position begin) const {
    return splits_[node].empty() ? std::span<const Split>{} : splits_[node][begin];
  }

  NodeId split_of(NodeId node, Position begin, Position end) {
    splits_[node].resize(target_.end() + 1);
    auto& splits = splits_[node][begin];
    const auto found = std::ranges::find(splits, end, &Split::end);
    if (found != splits.end()) return found->node;
    splits.push_back({end, add_node(node)});
    result_.nodes.back().target_span = {begin, end};
    return splits.back().node;
  }

  NodeId add_node(NodeId source_node) {
    result_.nodes.push_back(chart_.nodes[source_node]);
    return result_.goal();
  }

  const Hypergraph& chart_;
  const Lattice& target_;
  const Guide& guide_;
  Hypergraph result_;
  std::vector<std::vector<std::vector<Split>>> splits_;  // By source node and target start.
  std::unordered_map<const RuleList*, Options> options_;
  std::vector<Symbol> spelled_;
  bool adding_edges_ = true;
  InterruptPoll poll_;

  // The first and last target positions at which the node in hand may begin, and may end.
  std::pair<Position, Position> begins_, ends_;
  // The rule being matched, its children in the source chart, and their splits so far.
  const Bundle* bundle_ = nullptr;
  std::uint32_t option_ = 0;
  Symbols symbols_;
  Position begin_ = 0;
  std::array<const Bundle*, kMaxPairRank> partials_{};
  std::array<NodeId, kMaxPairRank> children_{}, found_{};
};

}  // namespace

Hypergraph parse_target(const Hypergraph& chart, const Lattice& target, const Guide& guide) {
  return PairParser(chart, target, guide).parse();
}

}  // namespace chiasm
