#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "eval/bleu.hpp"

namespace chiasm {

// The candidates of every sentence, end to end. No sentence is without one.
struct Lists {
  std::span<const std::int64_t> starts;  // Each sentence's first candidate, and last their count.
  std::span<const BleuStatistics> statistics;
};

// Cherry and Foster (2012), "Batch Tuning Strategies for Statistical Machine Translation".
//
// Each update moves the weights as little as will put a good, high-scoring candidate (the hope)
// ahead of a bad, high-scoring one (the fear) by their difference in BLEU, up to `max_step`.
// A sentence's BLEU is taken against a decaying background of the best-scoring candidates before
// it. A background of hopes would be long enough when the output is not, and hide the brevity
// penalty.
class Mira {
 public:
  // `features` has a row for each candidate. It and the lists must outlive this object.
  Mira(Lists lists, std::span<const float> features, std::vector<float> weights, double max_step);

  // Updates on these sentences in turn, and returns the mean of the weights after every update yet.
  std::vector<double> epoch(std::span<const std::int64_t> sentences);

 private:
  struct Candidate {
    std::int64_t number;
    double score, gain;
  };

  void update(std::int64_t sentence);
  Candidate assess(std::int64_t number) const;
  std::span<const float> features_of(std::int64_t candidate) const {
    return features_.subspan(candidate * weights_.size(), weights_.size());
  }

  Lists lists_;
  std::span<const float> features_;
  std::vector<float> weights_;
  double max_step_;
  BleuTotals background_{1, 1, {1, 1, 1, 1}, {1, 1, 1, 1}};
  std::vector<double> weight_sums_;
  std::int64_t updates_ = 0;
};

}  // namespace chiasm
