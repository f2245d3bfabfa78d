#include "decoder/search/beams.hpp"

#include <cmath>

namespace chiasm {
namespace {

// A rule's first word is estimated with no context, which it will have in the end. Without this
// allowance, in log10, the coarse model would favour derivations with few rules.
constexpr double kContextGain = 0.7;
// The coarse model errs too, so only this share of a regret counts.
constexpr float kRegretShare = 0.7f;

double estimate(const Bundle& bundle, double unit) {
  if (!bundle.rules) return bundle.score;
  const bool is_glue = bundle.rules->grammar().settings().anchored;
  return bundle.score + bundle.rules->options[bundle.first].estimate +
         (is_glue ? 0 : kContextGain * unit);
}

// The inside and outside passes under the Viterbi semiring.
std::vector<float> regrets(const Hypergraph& forest, double unit) {
  std::vector<float> of_node(forest.nodes.size(), -INFINITY), of_bundle;
  of_bundle.reserve(forest.bundles.size());
  for (const Bundle& bundle : forest.bundles) {
    float score = estimate(bundle, unit);
    for (NodeId tail : bundle.tails) score += tail == kNoNode ? 0 : of_node[tail];
    of_node[bundle.head] = std::max(of_node[bundle.head], of_bundle.emplace_back(score));
  }
  std::vector<float> regret(forest.nodes.size(), INFINITY);
  regret.back() = 0;
  for (std::size_t number = forest.bundles.size(); number-- > 0;) {
    const Bundle& bundle = forest.bundles[number];
    const float own = regret[bundle.head] + (of_node[bundle.head] - of_bundle[number]);
    for (NodeId tail : bundle.tails) {
      if (tail != kNoNode) regret[tail] = std::min(regret[tail], own);
    }
  }
  return regret;
}

}  // namespace

double beam_unit(const Scorer& scorer) {
  double unit = 0;
  for (const LmFeature& lm : scorer.lms) unit += std::abs(scorer.weight(lm));
  return unit;
}

std::vector<float> beam_widths(const Hypergraph& forest, double unit, float widest) {
  auto widths = regrets(forest, unit);
  for (float& width : widths) width = std::max(0.0f, widest - kRegretShare * width);
  widths.back() = INFINITY;
  return widths;
}

}  // namespace chiasm
