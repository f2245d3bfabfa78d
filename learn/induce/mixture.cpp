#include "learn/induce/mixture.hpp"

#include <algorithm>
#include <numeric>

#include "base/interrupts.hpp"

namespace chiasm::induction {

std::vector<std::int32_t> Mixture::sample(std::span<const Edge> edges, int sweeps,
                                          Hash seed) const {
  std::vector<float> of_phrase(phrases * labels), before(contexts * labels), after(before);
  std::vector<float> totals(labels), odds(labels, 1);
  std::vector<std::int32_t> drawn(edges.size());
  InterruptPoll poll;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t i = 0; i < edges.size(); ++i) {
      poll();
      float *phrase = &of_phrase[edges[i][0] * labels], *left = &before[edges[i][1] * labels],
            *right = &after[edges[i][2] * labels];
      const auto add = [&](float count) {
        for (float* row : {phrase, left, right, totals.data()}) row[drawn[i]] += count;
      };
      if (sweep > 0) add(-1);
      for (int z = 0; z < labels && sweep > 0; ++z) {
        const float total = totals[z] + contexts * context_prior;
        odds[z] = (phrase[z] + phrase_prior) * (left[z] + context_prior) *
                  (right[z] + context_prior) / (total * total);
      }
      // The standard distributions differ between libraries.
      seed = combine(seed, i);
      float rest = (seed >> 40) * 0x1p-24f * std::accumulate(odds.begin(), odds.end(), 0.0f);
      for (drawn[i] = 0; drawn[i] + 1 < labels && (rest -= odds[drawn[i]]) >= 0;) ++drawn[i];
      add(1);
    }
  }
  return drawn;
}

}  // namespace chiasm::induction
