#include "learn/induce/sampler.hpp"

#include <cmath>

namespace chiasm::induction {

Sampler::Sampler(const Space& space, Prior prior, std::vector<Derivation> derivations)
    : space_(space),
      prior_(std::move(prior)),
      derivations_(std::move(derivations)),
      counts_(prior_.groups.size()),
      totals_(prior_.concentrations.size()) {
  for (const Derivation& derivation : derivations_) count(derivation, +1);
}

void Sampler::withdraw(std::span<const int> batch) {
  for (const int pair : batch) count(derivations_[pair], -1);
}

Proposal Sampler::propose(int pair, Hash seed) const {
  const Chart chart(space_, pair, [&](int event) { return predictive(event); });
  if (!std::isfinite(chart.log_total())) return {pair, {}, 0, 0};
  Random random(combine(seed, pair));
  Derivation drawn = chart.draw(random);
  const double odds = log_proposal_weight(derivations_[pair]) - log_proposal_weight(drawn);
  return {pair, std::move(drawn), odds, std::log(random())};
}

int Sampler::settle(const std::vector<Proposal>& proposals) {
  for (const Proposal& proposal : proposals) count(derivations_[proposal.pair], +1);
  int accepted = 0;
  for (const auto& [pair, drawn, log_odds_back, log_uniform] : proposals) {
    if (drawn.empty()) continue;
    Derivation& current = derivations_[pair];
    count(current, -1);
    const double log_ratio = log_conditional(drawn) - log_conditional(current) + log_odds_back;
    if (current.empty() || log_uniform < log_ratio) {
      current = drawn;
      ++accepted;
    }
    count(current, +1);
  }
  return accepted;
}

double Sampler::predictive(int event) const {
  const int group = prior_.groups[event];
  const double concentration = prior_.concentrations[group];
  return (counts_[event] + concentration * prior_.base[event]) / (totals_[group] + concentration);
}

void Sampler::count(int event, int change) {
  counts_[event] += change;
  totals_[prior_.groups[event]] += change;
}

void Sampler::count(const Derivation& derivation, int change) {
  for (const Step step : derivation) count(step.event, change);
}

double Sampler::log_conditional(const Derivation& derivation) {
  double sum = 0;
  for (const Step step : derivation) {
    sum += std::log(predictive(step.event));
    count(step.event, +1);
  }
  count(derivation, -1);
  return sum;
}

double Sampler::log_proposal_weight(const Derivation& derivation) const {
  double sum = 0;
  for (const Step step : derivation) sum += std::log(predictive(step.event));
  return sum;
}

}  // namespace chiasm::induction
