// A model that looks its n-grams up through a Python callback, which is how KenLM is queried.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "lm/ngram_list.hpp"

namespace chiasm {

// It keeps the n-grams that turn out to exist and a bounded number of those that do not. It cannot
// learn which have extensions, so its states are right but not minimal.
//
// The GIL is its only lock, which rules out deadlock. Another thread may therefore run during any
// callback, and nothing that could move is held across one.
class LazyModel : public LanguageModel {
 public:
  // The log probability and backoff of an n-gram in ARPA spelling, if the model lists it.
  using LookUp = std::function<std::optional<std::pair<float, float>>(std::vector<std::string>)>;

  LazyModel(int order, LookUp look_up) : order_(order), look_up_(std::move(look_up)) {}

  int order() const { return order_; }
  WordId word_id(std::string_view word) const override;
  Scored fragment(WordId word) const override;
  State sentence_start() const override;
  Scored join(State first, State second) const override;

  // The store that fragments.hpp asks for.
  Ngram at(NgramId id) const;
  Ngram shorter(NgramId id, const Ngram&) const { return at(id); }
  NgramId find(NgramId id, const Ngram& ngram, WordId word) const;

 private:
  std::vector<std::string> spell(NgramId context, WordId word) const;

  int order_;
  LookUp look_up_;
  mutable Vocabulary vocabulary_;
  mutable NgramList listed_;
  mutable std::unordered_set<std::uint64_t> unlisted_;
};

}  // namespace chiasm
