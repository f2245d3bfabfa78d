#include "eval/bleu.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"

namespace chiasm {
namespace {

// Calls `visit(n - 1, hash)` on the n-grams at each position, longer and longer while it says true.
template <class Visit>
void for_each_ngram(const BleuReferences::Tokens& tokens, Visit visit) {
  std::vector<Hash> words(tokens.size());
  std::ranges::transform(tokens, words.begin(), hash_text);
  for (std::size_t start = 0; start < words.size(); ++start) {
    Hash ngram = 0;
    for (int n = 0; n < kBleuOrder && start + n < words.size(); ++n) {
      ngram = combine(ngram, words[start + n]);
      if (!visit(n, ngram)) break;
    }
  }
}

}  // namespace

double bleu(const BleuTotals& totals) {
  if (totals.matches.front() <= 0 || totals.ngrams.back() <= 0) return 0;
  double precisions = 1, smoothing = 1;
  for (int n = 0; n < kBleuOrder; ++n) {
    double matches = totals.matches[n] > 0 ? totals.matches[n] : (smoothing /= 2);
    precisions *= matches / totals.ngrams[n];
  }
  double brevity_penalty = std::exp(std::min(0.0, 1 - totals.reference_length / totals.length));
  static_assert(kBleuOrder == 4);
  return 100 * brevity_penalty * std::sqrt(std::sqrt(precisions));
}

BleuReferences::BleuReferences(std::span<const Tokens> references) {
  if (references.empty()) throw InputError("A sentence has no reference. Give each at least one.");
  for (const Tokens& reference : references) {
    lengths_.push_back(static_cast<std::int32_t>(reference.size()));
    std::unordered_map<Hash, int> counts;
    for_each_ngram(reference, [&](int, Hash ngram) {
      auto [entry, is_new] = ngram_numbers_.try_emplace(ngram, allowed_.size());
      if (is_new) allowed_.push_back(0);
      allowed_[entry->second] = std::max(allowed_[entry->second], ++counts[ngram]);
      return true;
    });
  }
}

BleuStatistics BleuReferences::statistics(const Tokens& translation) const {
  auto length = static_cast<std::int32_t>(translation.size());
  BleuStatistics result{length, closest_length(length)};
  for (int n = 0; n < kBleuOrder; ++n) result.ngrams[n] = std::max(0, length - n);
  std::vector<int> unclaimed = allowed_;
  for_each_ngram(translation, [&](int n, Hash ngram) {
    auto entry = ngram_numbers_.find(ngram);
    if (entry == ngram_numbers_.end()) return false;
    if (unclaimed[entry->second]-- > 0) ++result.matches[n];
    return true;
  });
  return result;
}

std::int32_t BleuReferences::closest_length(std::int32_t length) const {
  return std::ranges::min(
      lengths_, {}, [&](std::int32_t other) { return std::pair(std::abs(other - length), other); });
}

}  // namespace chiasm
