// The candidate translations of a development set, and their expectations under given weights.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace chiasm {

// A candidate's probability within its sentence is in proportion to exp(weights · features).
class Lists {
 public:
  using Vector = std::vector<double>;

  // One sentence. `features` has each candidate's value of each feature in `columns`, feature by
  // feature. Only those that vary are listed, so sparse features cost little. `statistics` has a
  // row of a metric's for each candidate.
  struct List {
    std::span<const std::int64_t> columns;
    std::span<const float> features;
    std::span<const std::int32_t> statistics;
  };

  Lists(std::vector<List> lists, std::size_t statistics_width);

  // The sum of the statistics of each sentence's best candidate.
  Vector best(const Vector& weights);
  // The sum of each sentence's expected statistics.
  Vector expect(const Vector& weights);
  // At the weights of the last `expect`, the gradient of `gains` · that sum.
  Vector gradient(const Vector& gains, std::size_t size) const;

 private:
  void score(const Vector& weights);
  void add_statistics(const List& list, std::size_t row, double times, Vector& totals) const;

  const std::vector<List> lists_;
  const std::size_t width_;
  std::vector<Vector> values_;  // Each candidate's score, or after `expect` its probability.
};

}  // namespace chiasm
