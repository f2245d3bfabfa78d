#include "learn/tune/mira.hpp"

#include <algorithm>
#include <numeric>

namespace chiasm {

constexpr double kBackgroundDecay = 0.999;

Mira::Mira(Lists lists, std::span<const float> features, std::vector<float> weights,
           double max_step)
    : lists_(lists),
      features_(features),
      weights_(std::move(weights)),
      max_step_(max_step),
      weight_sums_(weights_.size()) {}

std::vector<double> Mira::epoch(std::span<const std::int64_t> sentences) {
  for (auto sentence : sentences) {
    update(sentence);
    for (std::size_t f = 0; f < weights_.size(); ++f) weight_sums_[f] += weights_[f];
    ++updates_;
  }
  std::vector<double> mean = weight_sums_;
  for (double& weight : mean) weight /= updates_;
  return mean;
}

void Mira::update(std::int64_t sentence) {
  Candidate hope = assess(lists_.starts[sentence]), fear = hope, best = hope;
  for (auto number = hope.number + 1; number < lists_.starts[sentence + 1]; ++number) {
    Candidate other = assess(number);
    if (other.score + other.gain > hope.score + hope.gain) hope = other;
    if (other.score - other.gain > fear.score - fear.gain) fear = other;
    if (other.score > best.score) best = other;
  }

  auto hoped = features_of(hope.number), feared = features_of(fear.number);
  double loss = (hope.gain - fear.gain) - (hope.score - fear.score), squared_distance = 0;
  for (std::size_t f = 0; f < weights_.size(); ++f) {
    squared_distance += (hoped[f] - feared[f]) * (hoped[f] - feared[f]);
  }
  if (loss > 0 && squared_distance > 0) {
    double step = std::min(max_step_, loss / squared_distance);
    for (std::size_t f = 0; f < weights_.size(); ++f) weights_[f] += step * (hoped[f] - feared[f]);
  }

  background_.add(background_, kBackgroundDecay - 1);
  background_.add(lists_.statistics[best.number]);
}

Mira::Candidate Mira::assess(std::int64_t number) const {
  BleuTotals totals = background_;
  totals.add(lists_.statistics[number]);
  auto features = features_of(number);
  // Scaled by length, a sentence's effect does not fade as the background grows.
  return {number, std::inner_product(features.begin(), features.end(), weights_.begin(), 0.0f),
          bleu(totals) / 100 * totals.reference_length};
}

}  // namespace chiasm
