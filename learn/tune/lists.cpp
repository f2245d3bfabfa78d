#include "learn/tune/lists.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace chiasm {

// Most candidates are less likely than this beside the best, and are taken for impossible.
constexpr double kLeastLogOdds = -12;

Lists::Lists(std::vector<List> lists, std::size_t statistics_width)
    : lists_(std::move(lists)), width_(statistics_width) {
  for (const List& list : lists_) values_.emplace_back(list.statistics.size() / width_);
}

void Lists::score(const Vector& weights) {
  for (std::size_t s = 0; s < lists_.size(); ++s) {
    const auto& [columns, features, statistics] = lists_[s];
    const std::size_t rows = values_[s].size();
    std::ranges::fill(values_[s], 0);
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const double weight = weights.at(columns[c]);
      for (std::size_t row = 0; row < rows; ++row)
        values_[s][row] += weight * features[c * rows + row];
    }
  }
}

void Lists::add_statistics(const List& list, std::size_t row, double times, Vector& totals) const {
  for (std::size_t i = 0; i < width_; ++i) totals[i] += times * list.statistics[row * width_ + i];
}

Lists::Vector Lists::best(const Vector& weights) {
  score(weights);
  Vector totals(width_);
  for (std::size_t s = 0; s < lists_.size(); ++s) {
    add_statistics(lists_[s], std::ranges::max_element(values_[s]) - values_[s].begin(), 1, totals);
  }
  return totals;
}

Lists::Vector Lists::expect(const Vector& weights) {
  score(weights);
  Vector totals(width_);
  for (std::size_t s = 0; s < lists_.size(); ++s) {
    Vector& values = values_[s];
    const double best = std::ranges::max(values);
    for (double& value : values) value = value - best < kLeastLogOdds ? 0 : std::exp(value - best);
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (values[row] > 0) add_statistics(lists_[s], row, values[row] /= sum, totals);
    }
  }
  return totals;
}

// A feature's derivative is its covariance with the gain, summed over the sentences.
Lists::Vector Lists::gradient(const Vector& gains, std::size_t size) const {
  Vector gradient(size), own;
  for (std::size_t s = 0; s < lists_.size(); ++s) {
    const auto& [columns, features, statistics] = lists_[s];
    const Vector& probabilities = values_[s];
    const std::size_t rows = probabilities.size();
    own.assign(rows, 0);
    for (std::size_t row = 0; row < rows; ++row) {
      if (probabilities[row] == 0) continue;
      own[row] = std::inner_product(gains.begin(), gains.end(), &statistics[row * width_], 0.0);
    }
    const double mean = std::inner_product(own.begin(), own.end(), probabilities.begin(), 0.0);
    for (std::size_t row = 0; row < rows; ++row) {
      if (probabilities[row] == 0) continue;
      const double share = probabilities[row] * (own[row] - mean);
      for (std::size_t c = 0; c < columns.size(); ++c) {
        gradient[columns[c]] += share * features[c * rows + row];
      }
    }
  }
  return gradient;
}

}  // namespace chiasm
