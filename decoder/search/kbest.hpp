// The best derivations of a forest, one at a time.
//
// Huang and Chiang (2005), "Better k-best Parsing", Algorithm 3. Invariant: a node's next best
// derivation is on its heap, or is a neighbour of the one that was popped last. For distinct
// strings each node skips the yields that it has already given (Huang, Knight and Joshi 2006).
#pragma once

#include "base/flat_map.hpp"
#include "base/interrupts.hpp"
#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// A rule's target side with its vocabulary, which is null for an edge with no rule.
struct TargetSide {
  Symbols symbols;
  const Vocabulary* words;
};

class KBest {
 public:
  using EdgeId = std::uint32_t;
  struct Edges {
    std::span<const std::uint32_t> starts;
    std::span<const Tails> tails;
    std::span<const double> scores;
  };
  struct Derivation {
    double score;
    std::vector<EdgeId> edges;  // Each before its tails' edges, which are in source order.
  };

  // Given `target_of`, derivations have distinct strings.
  explicit KBest(Edges edges, std::function<TargetSide(EdgeId)> target_of = nullptr);

  // The goal's best derivations, up to this many.
  std::vector<Derivation> best(std::size_t count);

 private:
  // A polynomial hash of a string, which concatenation can combine.
  struct Yield {
    Hash hash = 0, power = 1;
    bool is_partial = false;  // If so, it only tells one list of children from another.

    Yield operator+(Yield next) const {
      return {hash * next.power + next.hash, power * next.power};
    }
  };
  // A derivation of a node: its top edge, and which derivation of each tail, by rank.
  struct Choice {
    double score;
    EdgeId edge;
    std::array<std::uint32_t, 2> ranks{};
    Yield yield{};

    bool operator<(const Choice& other) const {
      return std::tie(score, other.edge, other.ranks) < std::tie(other.score, edge, ranks);
    }
  };
  struct Frontier {
    std::vector<Choice> found, heap;
    std::optional<Choice> last_popped;
  };

  Derivation derivation_of(Choice top);
  const Choice* choice(NodeId node, std::size_t rank);
  Frontier& frontier(NodeId node);
  void push_neighbours(Frontier& frontier, Choice popped);
  bool is_new(NodeId node, Yield yield);
  void push_children(const Choice& choice);
  Yield yield_of(const Choice& choice);
  double score_of(EdgeId edge) const;

  const Edges edges_;
  const std::function<TargetSide(EdgeId)> target_of_;
  std::vector<double> best_;  // Each node's Viterbi score.
  std::vector<std::unique_ptr<Frontier>> frontiers_;
  FlatMap<bool> given_;          // Each node with each of its yields so far.
  std::vector<Yield> children_;  // A stack, since a child's yield may be worked out on the way.
  int depth_ = 0;                // How many calls to `choice` are under way.
  InterruptPoll poll_;
};

}  // namespace chiasm
