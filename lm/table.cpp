#include "lm/table.hpp"

#include <cmath>
#include <utility>

#include "base/prefetch.hpp"
#include "lm/fragments.hpp"

namespace chiasm {

NgramTable::NgramTable(const Vocabulary& vocabulary, std::span<const Ngram> slots, std::string name)
    : vocabulary_(vocabulary),
      slots_(slots),
      first_hashed_(unigram_of(vocabulary.size())),
      name_(std::move(name)) {
  if (slots.size() <= first_hashed_) damaged();
}

Scored NgramTable::fragment(WordId word) const {
  if (at(unigram_of(word)).order != 1) damaged();
  return checked(score_unigram(*this, unigram_of(word)));
}

State NgramTable::sentence_start() const {
  return {.closed = true, .right = fragment(kSentenceStart).state.right};
}

Scored NgramTable::join(State first, State second) const {
  return checked(Join<NgramTable>::of(*this, first, second));
}

const Ngram& NgramTable::at(NgramId id) const {
  if (id >= slots_.size()) damaged();
  return slots_[id];
}

const Ngram& NgramTable::shorter(NgramId id, const Ngram& ngram) const {
  if (at(id).order + 1 != ngram.order) damaged();  // So no chain of links is a cycle.
  return slots_[id];
}

NgramId NgramTable::find(NgramId id, const Ngram& ngram, WordId word) const {
  if (!(ngram.followers & follower_bit(word))) return kEmptyNgram;
  const auto home_of = [&](NgramId context) {
    return first_hashed_ + home_slot(context, word, slots_.size() - first_hashed_);
  };
  const NgramId home = home_of(id);
  if (ngram.order > 1) {
    // A long n-gram may lie far from home, or be absent and so lead to a search from the suffix.
    constexpr std::size_t kAhead = 5;
    prefetch(slots_, home, home + kAhead);
    prefetch(slots_, ngram.suffix);
    prefetch(slots_, home_of(ngram.suffix));
  }
  NgramId slot = home;
  do {
    const Ngram& found = slots_[slot];
    if (found.context == id && found.word == word) return slot;
    if (found.order == 0 || found.order > ngram.order + 1) return kEmptyNgram;
    if (++slot == slots_.size()) slot = first_hashed_;
  } while (slot != home);
  damaged();  // A whole table has a free slot.
}

Scored NgramTable::checked(Scored scored) const {
  if (!std::isfinite(scored.log_prob)) damaged();
  return scored;
}

void NgramTable::damaged() const { throw damaged_model(name_); }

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
