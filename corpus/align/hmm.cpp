#include "corpus/align/hmm.hpp"

#include <algorithm>
#include <cmath>

#include "base/vectorised.hpp"

namespace chiasm {
namespace {

// Most positions soon have less probability than this. Skipping them saves most of the cubic work.
constexpr float kNegligible = 1e-7f;
constexpr float kDiagonalTension = 4;

}  // namespace

CHIASM_VECTORISED Posteriors forward_backward(const Matrix& emissions, const Matrix& transitions) {
  const int n = emissions.rows(), m = emissions.columns() - 1;
  Posteriors posteriors{Matrix(n, m), Matrix(m + 1, m + 1)};
  auto& [links, jumps] = posteriors;

  // Invariant: forward[j] is the distribution of the position, given the words before j.
  Matrix forward(n + 1, m + 1), arrivals(n, m + 1);
  std::vector<float> scales(n);
  forward[0][m] = 1;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i <= m; ++i)
      if (forward[j][i] > kNegligible) add_scaled(arrivals[j], forward[j][i], transitions[i]);
    for (int i = 0; i < m; ++i) forward[j + 1][i] = arrivals[j][i] * emissions[j][i];
    add_scaled(forward[j + 1], emissions[j][m], forward[j]);
    scales[j] = normalize(forward[j + 1]);
  }

  // Invariant: forward[j][i] × backward[i] is the posterior of being at i before word j.
  std::vector<float> backward(m + 1), onward(m);
  float ending = 0;
  for (int i = 0; i <= m; ++i) ending += forward[n][i] * transitions[i][m];
  for (int i = 0; i <= m; ++i) {
    backward[i] = transitions[i][m] / ending;
    jumps[i][m] = forward[n][i] / ending;
  }
  const Matrix incoming = transitions.transposed();
  for (int j = n - 1; j >= 0; --j) {
    for (int i = 0; i < m; ++i) onward[i] = backward[i] * emissions[j][i] / scales[j];
    for (int i = 0; i <= m; ++i) backward[i] *= emissions[j][m] / scales[j];
    for (int i = 0; i < m; ++i) {
      links[j][i] = arrivals[j][i] * onward[i];
      if (links[j][i] > kNegligible) add_scaled(backward, onward[i], incoming[i]);
    }
    for (int i = 0; i <= m; ++i)
      if (forward[j][i] > kNegligible && forward[j][i] * backward[i] > kNegligible)
        add_scaled(jumps[i], forward[j][i], onward);
  }
  for (int i = 0; i <= m; ++i)
    for (int k = 0; k <= m; ++k) jumps[i][k] *= transitions[i][k];
  return posteriors;
}

Matrix diagonal_posteriors(const Matrix& emissions) {
  const int n = emissions.rows(), m = emissions.columns() - 1;
  // exp(−|x − y|) is the lesser of eˣ/eʸ and its inverse, so a cell needs no exponential.
  auto place = [](int k, int size) { return std::exp(kDiagonalTension * (k + 0.5f) / size); };
  std::vector<float> places(m), prior(m);
  for (int i = 0; i < m; ++i) places[i] = place(i, m);
  Matrix links(n, m);
  for (int j = 0; j < n; ++j) {
    const float here = place(j, n);
    for (int i = 0; i < m; ++i) prior[i] = std::min(here / places[i], places[i] / here);
    normalize(prior);
    for (int i = 0; i < m; ++i) links[j][i] = prior[i] * emissions[j][i];
    normalize(links[j], emissions[j][m]);
  }
  return links;
}

}  // namespace chiasm
