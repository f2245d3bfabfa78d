// The weights and language models that a derivation's score comes from.
#pragma once

#include <unordered_map>

#include "decoder/features/faithfulness.hpp"
#include "decoder/features/sequences.hpp"
#include "grammar/plain_rule.hpp"

namespace chiasm {

struct LmFeature {
  std::shared_ptr<const LanguageModel> model;
  std::string name;
  std::string unknown_name;  // Counts the words that the model lacks. Empty for no such feature.
  double scale;              // The feature is log10 P times this.
  Sequence sequence;
};

// One for each language model.
using Caches = std::span<JoinCache>;

// The feature that sums the biases of a rule's target words.
inline constexpr char kWordBias[] = "WordBias";

using NumbersByName = std::unordered_map<std::string, double>;

inline double number_or_zero(const NumbersByName& numbers, std::string_view name) {
  const auto found = numbers.find(std::string(name));
  return found == numbers.end() ? 0 : found->second;
}

struct Scorer {
  NumbersByName weights;
  std::vector<LmFeature> lms;
  NumbersByName word_biases;
  std::shared_ptr<const Faithfulness> faithfulness;  // May be null.

  double weight(std::string_view feature) const { return number_or_zero(weights, feature); }

  // What a unit of log10 P adds to the score.
  double weight(const LmFeature& lm) const { return weight(lm.name) * lm.scale; }

  std::vector<JoinCache> new_caches() const {
    std::vector<JoinCache> caches;
    for (const LmFeature& lm : lms) caches.emplace_back(*lm.model);
    return caches;
  }
};

}  // namespace chiasm
