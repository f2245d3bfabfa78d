#include "decoder/search/cube_pruning.hpp"

#include <cmath>

#include "base/flat_map.hpp"
#include "base/interrupts.hpp"
#include "base/prefetch.hpp"
#include "decoder/limits.hpp"
#include "decoder/search/beams.hpp"
#include "decoder/search/heap.hpp"
#include "decoder/search/hypotheses.hpp"

namespace chiasm {
namespace {

// Whatever its beam, a node gets one in this many of the pops, so that n-best lists stay varied.
constexpr std::size_t kLeastShare = 25;

class CubePruner {
 public:
  CubePruner(const Hypergraph& forest, const Scorer& scorer, bool best_only)
      : forest_(forest),
        scorer_(scorer),
        best_only_(best_only),
        unit_(beam_unit(scorer)),
        hypotheses_(forest, scorer) {}

  Hypergraph run(std::size_t pop_limit, double beam) {
    const auto widths = beam * unit_ > 0 ? beam_widths(forest_, unit_, beam * unit_)
                                         : std::vector<float>(forest_.nodes.size(), INFINITY);
    for (NodeId node = 0; node <= forest_.goal(); ++node) {
      const std::size_t room = kMaxSize + 1 - edges_.size();
      explore(node, node == forest_.goal() ? room : std::min(pop_limit, room), widths[node]);
      require_small(edges_.size() + popped_.size(), "Give a lower --pop-limit, other than 0.");
      recombine(node);
      hypotheses_.finish_node();
    }
    return rescored_forest();
  }

 private:
  struct Edge {
    NodeId hypothesis;
    Cell cell;
  };

  void explore(NodeId node, std::size_t pop_limit, float beam) {
    heap_.clear(), popped_.clear();
    for (auto bundle = forest_.starts[node]; bundle < forest_.starts[node + 1]; ++bundle) {
      poll_();
      prefetch_rules(bundle);
      heap_.push(hypotheses_.propose(hypotheses_.corner(bundle)));
    }
    for (double best = -INFINITY; !heap_.empty();) {
      poll_();
      const Candidate next = heap_.pop();
      const double score = hypotheses_.score(next);
      best = std::max(best, score);
      const double floor = popped_.size() * kLeastShare < pop_limit ? -INFINITY : best - beam;
      if (score < floor) break;
      popped_.push_back(next);
      if (popped_.size() == pop_limit) break;
      push_neighbours(hypotheses_.cell(next), score, floor);
    }
  }

  // A corner follows a chain of three pointers. Each link is fetched for a different later bundle.
  void prefetch_rules(std::size_t bundle) const {
    constexpr std::size_t kStep = 3;
    if (bundle + 3 * kStep >= forest_.bundles.size()) return;
    prefetch(forest_.bundles[bundle + 3 * kStep].rules);
    if (const RuleList* rules = forest_.bundles[bundle + 2 * kStep].rules) {
      prefetch(rules->options.data());
    }
    if (const RuleList* rules = forest_.bundles[bundle + kStep].rules) {
      prefetch(rules->runs_of(0, 0, scorer_.lms.size()));
    }
  }

  // A cell has one predecessor, so none is pushed twice: the rule moves freely, the first tail
  // only under the first rule, and the second only at the start of both (Gesmundo and Henderson
  // 2010, "Faster Cube Pruning"). A cell that is expected to fall well below `floor` is not scored.
  void push_neighbours(Cell cell, double score, double floor) {
    const double slack = score - floor + unit_ / 2;
    const auto push = [&](Cell next) {
      const Candidate candidate = hypotheses_.propose(next);
      if (hypotheses_.score(candidate) >= floor) heap_.push(candidate);
    };
    const Bundle& bundle = forest_.bundles[cell.bundle];
    const auto [first, second] = cell.tails;
    const auto has_next = [&](int i) {
      return cell.tails[i] != kNoNode &&
             cell.tails[i] + 1 < hypotheses_.first_of(bundle.tails[i] + 1) &&
             hypotheses_.step_after(cell.tails[i]) <= slack;
    };
    if (cell.option + 1 < bundle.last && bundle.rules->step_after(cell.option) <= slack) {
      push({cell.bundle, cell.option + 1, cell.tails});
    }
    if (cell.option != bundle.first) return;
    if (has_next(0)) push({cell.bundle, cell.option, {first + 1, second}});
    if (has_next(1) && first == hypotheses_.first_of(bundle.tails[0])) {
      push({cell.bundle, cell.option, {first, second + 1}});
    }
  }

  // Makes one hypothesis of the candidates with equal states, with an edge for each, best first.
  void recombine(NodeId node) {
    if (best_only_) keep_best_of_each_state(node);
    std::sort(popped_.rbegin(), popped_.rend(), [&](Candidate a, Candidate b) {
      poll_();
      return a < b;
    });
    by_state_.clear();
    for (const Candidate candidate : popped_) {
      poll_();
      const auto [hypothesis, is_new] =
          by_state_.try_emplace(key_of(node, candidate), hypotheses_.size());
      if (is_new) hypotheses_.keep(candidate);
      edges_.push_back({hypothesis, hypotheses_.cell(candidate)});
      for (float log_prob : hypotheses_.log_probs(candidate)) log_probs_.push_back(log_prob);
    }
  }

  // Five pops in six repeat a state, so this saves most of the sort.
  void keep_best_of_each_state(NodeId node) {
    by_state_.clear();
    NodeId kept = 0;
    for (const Candidate candidate : popped_) {
      poll_();
      const auto [place, is_new] = by_state_.try_emplace(key_of(node, candidate), kept);
      popped_[place] = is_new ? candidate : std::max(popped_[place], candidate);
      kept += is_new;
    }
    popped_.erase(popped_.begin() + kept, popped_.end());
  }

  Hash key_of(NodeId node, Candidate candidate) const {
    Hash key = forest_.is_partial(node) ? candidate.id() : 0;
    for (State state : hypotheses_.states(candidate)) {
      key = combine(key, std::bit_cast<std::uint64_t>(state));
    }
    return key;
  }

  std::vector<char> needed_by_goal() {
    std::vector<char> needed(hypotheses_.size());
    if (!needed.empty()) needed.back() = true;
    for (const auto& [hypothesis, cell] : edges_ | std::views::reverse) {
      poll_();
      if (!needed[hypothesis]) continue;
      for (NodeId tail : cell.tails) {
        if (tail != kNoNode) needed[tail] = true;
      }
    }
    return needed;
  }

  Hypergraph rescored_forest() {
    Hypergraph result{
        .tables = forest_.tables, .nodes{}, .bundles{}, .truncated = forest_.truncated};
    std::vector<std::pair<FeatureId, double>> lms;
    for (const LmFeature& lm : scorer_.lms) {
      lms.emplace_back(result.tables.features.add(lm.name), scorer_.weight(lm));
    }
    const auto needed = needed_by_goal();
    std::vector<NodeId> node_of(needed.size(), kNoNode);
    for (std::size_t number = 0; number < edges_.size(); ++number) {
      poll_();
      const auto& [hypothesis, cell] = edges_[number];
      if (!needed[hypothesis]) continue;
      Bundle edge = forest_.bundles[cell.bundle];
      if (node_of[hypothesis] == kNoNode) {
        node_of[hypothesis] = result.nodes.size();
        result.nodes.push_back(forest_.nodes[edge.head]);
      }
      edge.head = node_of[hypothesis];
      for (int i = 0; i < 2 && cell.tails[i] != kNoNode; ++i)
        edge.tails[i] = node_of[cell.tails[i]];
      edge.first = cell.option, edge.last = cell.option + 1;
      for (std::size_t lm = 0; lm < lms.size(); ++lm) {
        const auto [feature, weight] = lms[lm];
        const float log_prob = log_probs_[number * lms.size() + lm];
        edge.features =
            result.tables.prepend(feature, scorer_.lms[lm].scale * log_prob, edge.features);
        edge.score += weight * log_prob;
      }
      result.bundles.push_back(edge);
    }
    result.sort_bundles();
    return result;
  }

  const Hypergraph& forest_;
  const Scorer& scorer_;
  const bool best_only_;
  const double unit_;
  Hypotheses hypotheses_;
  InterruptPoll poll_;
  std::vector<Edge> edges_;
  std::vector<float> log_probs_;  // A row for each edge.

  // For the node in hand.
  Heap<Candidate> heap_;
  std::vector<Candidate> popped_;
  FlatMap<NodeId> by_state_;  // Places in `popped_`, and then hypotheses.
};

}  // namespace

Hypergraph cube_prune(const Hypergraph& forest, const Scorer& scorer, std::size_t pop_limit,
                      double beam, bool best_only) {
  return CubePruner(forest, scorer, best_only).run(pop_limit, beam);
}

}  // namespace chiasm
