#pragma once

#include <array>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "base/vocabulary.hpp"

namespace chiasm {

// A sparse vector of counts, by id. Id 0 marks a free slot and cannot be stored.
//
// Pagh and Rodler (2004), "Cuckoo Hashing". Invariant: an id is in one of its two slots or absent,
// so a lookup has no branch to mispredict.
class CountRow {
 public:
  float count(WordId id) const {
    float total = 0;
    for (std::size_t slot : slots_of(id)) total += slots_[slot].count * int{slots_[slot].id == id};
    return total;
  }

  void add(WordId id, float count) {
    for (std::size_t slot : slots_of(id))
      if (slots_[slot].id == id) {
        slots_[slot].count += count;
        return;
      }
    insert({id, count});
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (auto [id, count] : slots_)
      if (id != 0) visit(id, count);
  }

 private:
  struct Entry {
    WordId id = 0;
    float count = 0;
  };

  // A longer chain of evictions means that the row is about half full, and must grow.
  static constexpr int kMaxEvictions = 16;

  // One even and one odd, so that they differ. Seeded by the size: growing also rehashes.
  std::array<std::size_t, 2> slots_of(WordId id) const {
    const std::size_t mask = slots_.size() - 2;
    const Hash hash = combine(mask, id);
    return {hash & mask, (hash >> 32 & mask) + 1};
  }

  void insert(Entry entry) {
    for (int evictions = 0; evictions < kMaxEvictions; ++evictions) {
      std::swap(entry, slots_[slots_of(entry.id)[evictions % 2]]);
      if (entry.id == 0) return;
    }
    for (Entry old : std::exchange(slots_, std::vector<Entry>(2 * slots_.size())))
      if (old.id != 0) insert(old);
    insert(entry);
  }

  std::vector<Entry> slots_ = std::vector<Entry>(8);
};

// Counts by source and target id. Most words have few translations, so the lookups for one source
// word fall in a few cache lines, where one big table would miss on each.
class PairTable {
 public:
  const CountRow& operator[](WordId source) const {
    return rows_[source < std::ssize(row_of_) ? row_of_[source] : 0];
  }

  void add(WordId source, WordId target, float count) {
    if (source >= std::ssize(row_of_)) row_of_.resize(source + 1);
    if (row_of_[source] == 0) {
      row_of_[source] = std::ssize(rows_);
      rows_.emplace_back();
    }
    rows_[row_of_[source]].add(target, count);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (WordId source = 0; source < std::ssize(row_of_); ++source)
      if (row_of_[source] != 0)
        (*this)[source].for_each([&](WordId target, float count) { visit(source, target, count); });
  }

 private:
  std::vector<int> row_of_;
  std::vector<CountRow> rows_{CountRow()};  // The first stays empty, for the sources with no row.
};

}  // namespace chiasm
