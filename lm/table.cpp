#include "lm/table.hpp"

#include <cmath>
#include <utility>

#include "base/prefetch.hpp"
#include "lm/fragments.hpp"

namespace chiasm {
namespace {

Scored checked(const auto& store, Scored scored) {
  if (!std::isfinite(scored.log_prob)) store.damaged();
  return scored;
}

}  // namespace

template <class Slots>
HashedNgrams<Slots>::HashedNgrams(Slots slots, WordId vocabulary_size, std::string name)
    : slots_(slots), first_hashed_(unigram_of(vocabulary_size)), name_(std::move(name)) {
  if (slots.size() <= first_hashed_) damaged();
}

template <class Slots>
[[gnu::always_inline]] inline Ngram HashedNgrams<Slots>::at(NgramId id) const {
  if (id >= slots_.size()) damaged();
  return slots_[id];
}

template <class Slots>
[[gnu::always_inline]] inline Ngram HashedNgrams<Slots>::shorter(NgramId id,
                                                                 const Ngram& ngram) const {
  const Ngram found = at(id);
  if (found.order + 1 != ngram.order) damaged();  // So no chain of links is a cycle.
  return found;
}

template <class Slots>
NgramId HashedNgrams<Slots>::find(NgramId id, const Ngram& ngram, WordId word) const {
  if (!(ngram.followers & follower_bit(word))) return kEmptyNgram;
  const auto home_of = [&](NgramId context) {
    return first_hashed_ + home_slot(context, word, slots_.size() - first_hashed_);
  };
  const NgramId home = home_of(id);
  if (ngram.order > 1) {
    // A long n-gram may lie far from home, or be absent and so lead to a search from the suffix.
    for (NgramId soon : {home, home + 2, home + 5, ngram.suffix, home_of(ngram.suffix)}) {
      if (soon < slots_.size()) prefetch(address_of(slots_, soon));
    }
  }
  NgramId slot = home;
  do {
    const Ngram found = slots_[slot];
    if (found.context == id && found.word == word) return slot;
    if (found.order == 0 || found.order > ngram.order + 1) return kEmptyNgram;
    if (++slot == slots_.size()) slot = first_hashed_;
  } while (slot != home);
  damaged();  // A whole table has a free slot.
}

template <class Slots>
void HashedNgrams<Slots>::damaged() const {
  throw damaged_model(name_);
}

NgramTable::NgramTable(const Vocabulary& vocabulary, PlainSlots slots, std::string name)
    : vocabulary_(vocabulary), store_(HashedNgrams(slots, vocabulary.size(), std::move(name))) {}

NgramTable::NgramTable(const Vocabulary& vocabulary, QuantisedSlots slots, std::string name)
    : vocabulary_(vocabulary), store_(HashedNgrams(slots, vocabulary.size(), std::move(name))) {}

Scored NgramTable::fragment(WordId word) const {
  const auto score = [&](const auto& store) {
    if (store.at(unigram_of(word)).order != 1) store.damaged();
    return checked(store, score_unigram(store, unigram_of(word)));
  };
  return std::visit(score, store_);
}

State NgramTable::sentence_start() const {
  return {.closed = true, .right = fragment(kSentenceStart).state.right};
}

Scored NgramTable::join(State first, State second) const {
  const auto score = [&]<class Store>(const Store& store) {
    return checked(store, Join<Store>::of(store, first, second));
  };
  return std::visit(score, store_);
}

void fill_slots(std::span<const Ngram> ngrams, NgramId first_id, int order, WordId vocabulary_size,
                std::span<NgramId> slot_of, std::span<Ngram> slots) {
  const NgramId first_hashed = unigram_of(vocabulary_size);
  for (std::size_t i = 0; i < ngrams.size(); ++i) {
    Ngram ngram = ngrams[i];
    if (ngram.order != order) continue;
    NgramId slot = unigram_of(ngram.word);
    if (order > 1) {
      ngram.context = slot_of[ngram.context];
      ngram.suffix = slot_of[ngram.suffix];
      slots[ngram.context].followers |= follower_bit(ngram.word);
      slots[ngram.suffix].extends_left = true;
      slot = first_hashed + home_slot(ngram.context, ngram.word, slots.size() - first_hashed);
      while (slots[slot].order != 0) {
        if (++slot == slots.size()) slot = first_hashed;
      }
    }
    slots[slot] = ngram;
    slot_of[first_id + i] = slot;
  }
}

}  // namespace chiasm
