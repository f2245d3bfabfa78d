// The query table: the n-grams of every order in one array, which may be a mapped file.
//
// After the unigrams comes a hash table with linear probing, keyed by context and word. It is
// filled lowest order first, so a search can stop at a longer n-gram as it would at a free slot:
// the commonest queries, for bigrams, see a table that is nearly empty.
#pragma once

#include <span>
#include <string>
#include <variant>

#include "lm/slots.hpp"

namespace chiasm {

// `Slots` is one of the layouts of slots.hpp.
template <class Slots>
class HashedNgrams {
 public:
  HashedNgrams(Slots slots, WordId vocabulary_size, std::string name);

  // The store that fragments.hpp asks for.
  Ngram at(NgramId id) const;
  Ngram shorter(NgramId id, const Ngram& ngram) const;
  NgramId find(NgramId id, const Ngram& ngram, WordId word) const;

  [[noreturn]] void damaged() const;

 private:
  Slots slots_;
  NgramId first_hashed_;
  std::string name_;
};

class NgramTable : public LanguageModel {
 public:
  // Borrows the vocabulary and the slots. Slots are checked as they are read, so that opening
  // touches none; `name` is for the message if one is damaged.
  NgramTable(const Vocabulary& vocabulary, PlainSlots slots, std::string name);
  NgramTable(const Vocabulary& vocabulary, QuantisedSlots slots, std::string name);

  WordId word_id(std::string_view word) const override { return vocabulary_.find(word); }
  Scored fragment(WordId word) const override;
  State sentence_start() const override;
  Scored join(State first, State second) const override;

 private:
  const Vocabulary& vocabulary_;
  std::variant<HashedNgrams<PlainSlots>, HashedNgrams<QuantisedSlots>> store_;
};

// Copies those of `ngrams` that have this order into a table's `slots`, which start as zeros and
// already hold all lower orders. They are part of a list, from `first_id` on; `slot_of` records
// where each n-gram of that list went.
void fill_slots(std::span<const Ngram> ngrams, NgramId first_id, int order, WordId vocabulary_size,
                std::span<NgramId> slot_of, std::span<Ngram> slots);

}  // namespace chiasm
