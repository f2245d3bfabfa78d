// A collapsed sampler that redraws whole derivations.
#pragma once

#include "learn/induce/chart.hpp"

namespace chiasm::induction {

// Events fall into groups, each a distribution with a Dirichlet process prior, as in dirichlet.py.
struct Prior {
  std::span<const std::int32_t> groups;
  std::span<const double> base;
  std::vector<double> concentrations;  // By group.
};

struct Proposal {
  int pair;
  Derivation derivation;  // Empty if no weight was large enough for a double.
  double log_odds_back;   // log q(old) − log q(new)
  double log_uniform;
};

// The Metropolis-Hastings move of Johnson, Griffiths and Goldwater (2007), "Bayesian Inference for
// PCFGs via Markov Chain Monte Carlo", for a batch of pairs at a time:
//
//   withdraw(batch), then propose(pair) for each, on any threads, then settle(all the proposals).
//
// Invariant: proposals depend only on derivations outside the batch, which stay as they are while
// it is settled. So each acceptance test is exact, whatever the size of the batch.
class Sampler {
 public:
  // A pair whose derivation is empty takes its first proposal.
  Sampler(const Space& space, Prior prior, std::vector<Derivation> derivations);

  void withdraw(std::span<const int> batch);
  Proposal propose(int pair, Hash seed) const;
  // Returns how many were accepted.
  int settle(const std::vector<Proposal>& proposals);

  const std::vector<Derivation>& derivations() const { return derivations_; }

 private:
  // The posterior predictive probability of the event within its group.
  double predictive(int event) const;
  void count(int event, int change);
  void count(const Derivation& derivation, int change);
  // The log probability of an uncounted derivation, given the counted ones and its earlier events.
  double log_conditional(const Derivation& derivation);
  double log_proposal_weight(const Derivation& derivation) const;

  const Space& space_;
  const Prior prior_;
  std::vector<Derivation> derivations_;
  std::vector<std::int32_t> counts_, totals_;  // By event, and by group.
};

}  // namespace chiasm::induction
