#include "decoder/search/beams.hpp"

#include <cmath>
#include <numeric>

namespace chiasm {
namespace {

// A rule's first word is estimated with no context, which it will have in the end. Without this
// allowance, in log10, the coarse model would favour derivations with few rules.
constexpr double kContextGain = 1;
// The coarse model errs too, so only this share of a regret counts.
constexpr float kRegretShare = 0.7f;
// A bundle with more regret than this, in log10, hardly ever lies on the best derivation.
constexpr double kMostRegret = 3.5;

double estimate(const Bundle& bundle, double unit) {
  if (!bundle.rules) return bundle.score;
  const bool is_glue = bundle.rules->grammar().settings().anchored;
  return bundle.score + bundle.rules->options[bundle.first].estimate +
         (is_glue ? 0 : kContextGain * unit);
}

// A bundle's regret is counted from that of its head.
struct Regrets {
  std::vector<float> of_node, of_bundle;
};

// The inside and outside passes under the Viterbi semiring.
Regrets regrets(const Hypergraph& forest, double unit) {
  std::vector<float> best(forest.nodes.size(), -INFINITY), of_bundle;
  of_bundle.reserve(forest.bundles.size());
  for (const Bundle& bundle : forest.bundles) {
    float score = estimate(bundle, unit);
    for (NodeId tail : bundle.tails) score += tail == kNoNode ? 0 : best[tail];
    best[bundle.head] = std::max(best[bundle.head], of_bundle.emplace_back(score));
  }
  std::vector<float> of_node(forest.nodes.size(), INFINITY);
  of_node.back() = 0;
  for (std::size_t number = forest.bundles.size(); number-- > 0;) {
    const Bundle& bundle = forest.bundles[number];
    of_bundle[number] = best[bundle.head] - of_bundle[number];
    const float own = of_node[bundle.head] + of_bundle[number];
    for (NodeId tail : bundle.tails) {
      if (tail != kNoNode) of_node[tail] = std::min(of_node[tail], own);
    }
  }
  return {std::move(of_node), std::move(of_bundle)};
}

}  // namespace

double beam_unit(const Scorer& scorer) {
  double unit = 0;
  for (const LmFeature& lm : scorer.lms) unit += std::abs(scorer.weight(lm));
  return unit;
}

Beams coarse_beams(const Hypergraph& forest, double unit, double beam) {
  Beams beams{std::vector<float>(forest.nodes.size(), INFINITY), {}};
  if (beam * unit == 0) {
    beams.bundles.resize(forest.bundles.size());
    std::iota(beams.bundles.begin(), beams.bundles.end(), 0);
    return beams;
  }
  const auto [of_node, of_bundle] = regrets(forest, unit);
  const float widest = beam * unit, most = std::max(beam, kMostRegret) * unit;
  for (NodeId node = 0; node < forest.goal(); ++node) {
    beams.widths[node] = std::max(0.0f, widest - kRegretShare * of_node[node]);
  }
  for (std::uint32_t number = 0; number < forest.bundles.size(); ++number) {
    const NodeId head = forest.bundles[number].head;
    const bool is_needed = !(of_bundle[number] > 0) || head == forest.goal();
    if (is_needed || of_node[head] + of_bundle[number] <= most) beams.bundles.push_back(number);
  }
  return beams;
}

}  // namespace chiasm
