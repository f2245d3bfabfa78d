#include "decoder/search/kbest.hpp"

#include <cmath>
#include <utility>

#include "base/errors.hpp"

namespace chiasm {

KBest::KBest(Edges edges, std::function<TargetSide(EdgeId)> target_of)
    : edges_(edges),
      target_of_(std::move(target_of)),
      best_(edges.starts.size() - 1, -INFINITY),
      frontiers_(best_.size()) {
  for (std::size_t node = 0; node < best_.size(); ++node) {
    for (EdgeId edge = edges.starts[node]; edge < edges.starts[node + 1]; ++edge) {
      poll_();
      best_[node] = std::max(best_[node], score_of(edge));
    }
  }
}

// The score of the edge's best derivation.
double KBest::score_of(EdgeId edge) const {
  double score = edges_.scores[edge];
  for (NodeId tail : edges_.tails[edge]) score += tail == kNoNode ? 0 : best_[tail];
  return score;
}

std::vector<KBest::Derivation> KBest::best(std::size_t count) {
  std::vector<Derivation> found;
  while (found.size() < count && !best_.empty() && choice(best_.size() - 1, found.size())) {
    found.push_back(derivation_of(*choice(best_.size() - 1, found.size())));
  }
  return found;
}

KBest::Derivation KBest::derivation_of(Choice top) {
  constexpr std::size_t kMaxEdges = 100'000;  // Each layer of a branching cycle can double them.
  Derivation derivation{top.score, {}};
  for (std::vector<Choice> stack{top}; !stack.empty();) {
    poll_();
    const Choice next = stack.back();
    stack.pop_back();
    derivation.edges.push_back(next.edge);
    if (derivation.edges.size() > kMaxEdges) {
      throw InputError(
          "A derivation passed 100,000 rules, because going round a cycle raises its score. "
          "Lower --cycle-depth, or the scores of the rules in the cycle.");
    }
    for (int i : {1, 0}) {
      const NodeId tail = edges_.tails[next.edge][i];
      if (tail != kNoNode) stack.push_back(*choice(tail, next.ranks[i]));
    }
  }
  return derivation;
}

// Valid until the node is asked again. Null if it has no such derivation.
const KBest::Choice* KBest::choice(NodeId node, std::size_t rank) {
#ifdef _WIN32
  constexpr int kMaxDepth = 2000;  // Python's threads have stacks of only 2 MB there.
#else
  constexpr int kMaxDepth = 5000;  // The stack holds that many calls.
#endif
  Frontier& own = frontier(node);
  if (rank < own.found.size()) return &own.found[rank];
  if (++depth_ > kMaxDepth) {
    throw TooLarge("A derivation is over " + std::to_string(kMaxDepth / 1000) +
                   ",000 rules deep. Lower --cycle-depth.");
  }
  while (own.found.size() <= rank) {
    poll_();
    if (own.last_popped) push_neighbours(own, *std::exchange(own.last_popped, std::nullopt));
    if (own.heap.empty()) break;
    std::pop_heap(own.heap.begin(), own.heap.end());
    Choice next = own.heap.back();
    own.heap.pop_back();
    own.last_popped = next;
    if (target_of_) next.yield = yield_of(next);
    if (!target_of_ || is_new(node, next.yield)) own.found.push_back(next);
  }
  --depth_;
  return rank < own.found.size() ? &own.found[rank] : nullptr;
}

KBest::Frontier& KBest::frontier(NodeId node) {
  auto& own = frontiers_[node];
  if (own) return *own;
  own = std::make_unique<Frontier>();
  own->heap.reserve(edges_.starts[node + 1] - edges_.starts[node] + 2);
  for (EdgeId edge = edges_.starts[node]; edge < edges_.starts[node + 1]; ++edge) {
    poll_();
    own->heap.push_back({score_of(edge), edge});
  }
  std::make_heap(own->heap.begin(), own->heap.end());
  return *own;
}

// The first rank grows only while the second is 0, so each pair of ranks is pushed once.
void KBest::push_neighbours(Frontier& frontier, Choice popped) {
  const Tails tails = edges_.tails[popped.edge];
  for (int i = popped.ranks[1] > 0; i < 2 && tails[i] != kNoNode; ++i) {
    Choice next = popped;
    if (!choice(tails[i], ++next.ranks[i])) continue;
    next.score = edges_.scores[next.edge];
    for (int j = 0; j < 2 && tails[j] != kNoNode; ++j) {
      next.score += choice(tails[j], next.ranks[j])->score;
    }
    frontier.heap.push_back(next);
    std::push_heap(frontier.heap.begin(), frontier.heap.end());
  }
}

bool KBest::is_new(NodeId node, Yield yield) {
  return given_.try_emplace(combine(combine(0, node), yield.hash)).second;
}

// The yields of a choice's children, looking through partial nodes.
void KBest::push_children(const Choice& parent) {
  for (int i = 0; i < 2 && edges_.tails[parent.edge][i] != kNoNode; ++i) {
    const Choice child = *choice(edges_.tails[parent.edge][i], parent.ranks[i]);
    if (child.yield.is_partial) {
      push_children(child);
    } else {
      children_.push_back(child.yield);
    }
  }
}

KBest::Yield KBest::yield_of(const Choice& choice) {
  constexpr Hash kBase = kGoldenRatio;
  const std::size_t first = children_.size();
  push_children(choice);
  const auto [symbols, words] = target_of_(choice.edge);
  Yield yield{.is_partial = !words};
  if (!words) {  // The children are kept apart, since a rule may yet reorder them.
    for (Yield child : std::span(children_).subspan(first))
      yield.hash = combine(yield.hash + 1, child.hash);
  }
  for (Symbol symbol : symbols) {
    if (is_nonterminal(symbol)) {
      yield = yield + children_.at(first + number_of(symbol));
    } else if (!is_marker(symbol)) {
      yield = yield + Yield{hash_text(spelling(*words, symbol)), kBase};
    }
  }
  children_.resize(first);
  return yield;
}

}  // namespace chiasm
