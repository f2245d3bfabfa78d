#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/hash.hpp"

namespace chiasm {

// A hash map from 64-bit keys for inner loops: one array, and emptied in constant time.
template <class Value>
class FlatMap {
 public:
  // The key's value, valid until the next insertion, and whether `value` was inserted as it.
  std::pair<Value&, bool> try_emplace(std::uint64_t key, Value value = {}) {
    if (2 * size_ >= slots_.size()) grow();
    Slot& slot = slots_[slot_of(key)];
    if (slot.generation == generation_) return {slot.value, false};
    slot = {key, generation_, std::move(value)};
    ++size_;
    return {slot.value, true};
  }

  const Value* find(std::uint64_t key) const {
    if (size_ == 0) return nullptr;
    const Slot& slot = slots_[slot_of(key)];
    return slot.generation == generation_ ? &slot.value : nullptr;
  }

  std::size_t bytes() const { return slots_.size() * sizeof(Slot); }

  void clear() {
    size_ = 0;
    if (++generation_ == 0) *this = {};
  }

 private:
  struct Slot {
    std::uint64_t key;
    std::uint32_t generation = 0;  // The slot is free unless this is the map's.
    Value value;
  };

  std::size_t slot_of(std::uint64_t key) const {
    std::size_t slot = home_slot(key, bits_);
    while (slots_[slot].generation == generation_ && slots_[slot].key != key) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  void grow() {
    auto old = std::exchange(slots_, std::vector<Slot>(std::size_t{1} << ++bits_));
    for (Slot& slot : old) {
      if (slot.generation == generation_) slots_[slot_of(slot.key)] = std::move(slot);
    }
  }

  std::vector<Slot> slots_;
  std::size_t size_ = 0;
  std::uint32_t generation_ = 1;
  int bits_ = 4;
};

}  // namespace chiasm
