// Partial translations with their language model states, and the scoring of new ones from them.
#pragma once

#include <bit>

#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// A cell of a bundle's cube: a rule, and a hypothesis for each tail.
struct Cell {
  std::uint32_t bundle, option;
  Tails tails;
};

// A scored cell, by its number among those of one node. The better one compares greater, and of
// two equals the earlier. It is one integer, so that a heap of them is sifted without branches.
class Candidate {
 public:
  Candidate(float score, std::uint32_t id) {
    // A float's bits sort as it does once the sign is flipped, and with it a negative one's rest.
    const auto bits = std::bit_cast<std::uint32_t>(score);
    key_ = pair_key(bits >> 31 ? ~bits : bits | 1u << 31, ~id);
  }

  std::uint32_t id() const { return ~key_; }
  bool operator<(Candidate other) const { return key_ < other.key_; }

 private:
  std::uint64_t key_;
};

// Visit the forest's nodes in order. At each, `propose` cells, `keep` some of them as the node's
// hypotheses, best first, and then `finish_node`. Hypotheses are numbered as they are kept.
class Hypotheses {
 public:
  Hypotheses(const Hypergraph& forest, const Scorer& scorer);

  NodeId first_of(NodeId node) const { return firsts_[node]; }
  // The bundle's best rule over the best hypothesis of each tail.
  Cell corner(std::uint32_t bundle) const {
    const auto first = [&](NodeId tail) { return tail == kNoNode ? tail : firsts_[tail]; };
    const Bundle& own = forest_.bundles[bundle];
    return {bundle, own.first, {first(own.tails[0]), first(own.tails[1])}};
  }

  Candidate propose(Cell cell);
  Cell cell(Candidate candidate) const { return proposals_[candidate.id()].cell; }
  double score(Candidate candidate) const { return proposals_[candidate.id()].score; }
  // For each language model, the candidate's state, and the log probability that its edge adds.
  std::span<const State> states(Candidate c) const { return row(proposed_states_, c.id()); }
  std::span<const float> log_probs(Candidate c) const { return row(log_probs_, c.id()); }

  NodeId size() const { return scores_.size(); }
  // How much lower the hypothesis after this one scores.
  double step_after(NodeId kept) const { return scores_[kept] - scores_[kept + 1]; }
  void keep(Candidate candidate);
  void finish_node();

 private:
  struct Lm {
    JoinCache joins;
    double weight;
    State start;
    Scored end;
  };

  struct Proposal {
    Cell cell;
    double score;
  };

  template <class T>
  std::span<const T> row(const std::vector<T>& table, std::size_t number) const {
    return {table.data() + number * lm_count_, lm_count_};
  }
  bool needs_start(const Bundle& bundle) const;
  void unpack(Tails tails, int rank);

  const Hypergraph& forest_;
  const std::vector<char> initial_;  // By node: whether its words always open the sentence.
  const std::size_t lm_count_;
  std::vector<Lm> lms_;

  std::vector<NodeId> firsts_{0};  // Each node's first hypothesis.

  // By hypothesis, and for `states_` then by language model.
  std::vector<double> scores_;
  std::vector<Tails> tails_;
  std::vector<State> states_;

  // For the node in hand.
  std::vector<Proposal> proposals_;
  std::vector<State> proposed_states_;
  std::vector<float> log_probs_;
  std::array<NodeId, kMaxRuleSide> children_;
};

}  // namespace chiasm
