#include "learn/neural/network.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/flat_map.hpp"
#include "base/hash.hpp"
#include "base/vectorised.hpp"

namespace chiasm {
namespace {

CHIASM_VECTORISED void add(std::span<float> sum, std::span<const float> row, float times = 1) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += times * row[i];
}

// Adds a weighted sum of rows. A strip of the sums stays in registers while the rows pass.
CHIASM_VECTORISED void add_rows(std::span<float> sum, Rows<const float> rows, const float* times) {
  constexpr std::size_t kStrip = 64;
  std::size_t done = 0;
  for (; done + kStrip <= sum.size(); done += kStrip) {
    std::array<float, kStrip> strip{};
    for (std::size_t row = 0; row < rows.count; ++row) {
      for (std::size_t i = 0; i < kStrip; ++i) strip[i] += times[row] * rows[row][done + i];
    }
    for (std::size_t i = 0; i < kStrip; ++i) sum[done + i] += strip[i];
  }
  for (std::size_t row = 0; row < rows.count; ++row) {
    for (std::size_t i = done; i < sum.size(); ++i) sum[i] += times[row] * rows[row][i];
  }
}

// The order of the sum is spelled out, since std::transform_reduce's differs between libraries.
CHIASM_VECTORISED float dot(std::span<const float> first, std::span<const float> second) {
  std::array<float, 16> lanes{};
  std::size_t i = 0;
  for (; i + lanes.size() <= first.size(); i += lanes.size()) {
    for (std::size_t j = 0; j < lanes.size(); ++j) lanes[j] += first[i + j] * second[i + j];
  }
  for (; i < first.size(); ++i) lanes[0] += first[i] * second[i];
  return std::accumulate(lanes.begin(), lanes.end(), 0.0f);
}

}  // namespace

void descend(Rows<float> matrix, std::span<float> squares, std::span<const std::int32_t> rows,
             Rows<const float> gradients, float rate) {
  std::vector<std::pair<std::int32_t, std::int32_t>> places;
  for (auto row : rows) places.emplace_back(row, places.size());
  std::ranges::sort(places);

  std::vector<float> sum(matrix.width);
  for (auto place = places.begin(); place != places.end();) {
    const auto row = place->first;
    std::ranges::fill(sum, 0);
    for (; place != places.end() && place->first == row; ++place) {
      add(sum, gradients[place->second]);
    }
    squares[row] += dot(sum, sum) / matrix.width;
    add(matrix[row], sum, -rate / std::sqrt(squares[row]));
  }
}

std::vector<float> log_probs(const Network& network, Rows<const std::int32_t> contexts,
                             std::span<const std::int32_t> words) {
  const auto& [vectors, hidden, outputs] = network;
  FlatMap<std::vector<float>> effects;
  const auto effect = [&](std::size_t place, std::int32_t word) -> std::span<const float> {
    const auto [sum, is_new] = effects.try_emplace(pair_key(place, word));
    if (!is_new) return sum;
    sum.resize(hidden.width);
    const Rows<const float> own{hidden[place * vectors.width].data(), vectors.width, hidden.width};
    add_rows(sum, own, vectors[word].data());
    return sum;
  };

  FlatMap<float> known;
  std::vector<float> scores, units(hidden.width);
  for (std::size_t row = 0; row < words.size(); ++row) {
    const auto context = contexts[row];
    const auto [score, is_new] = known.try_emplace(combine(hash_range(context), words[row]));
    if (is_new) {
      std::ranges::copy(hidden[hidden.count - 1], units.begin());
      for (std::size_t i = 0; i < context.size(); ++i) add(units, effect(i, context[i]));
      for (float& unit : units) unit = std::max(unit, 0.0f);
      units.back() = 1;
      score = dot(units, outputs[words[row]]);
    }
    scores.push_back(score);
  }
  return scores;
}

}  // namespace chiasm
