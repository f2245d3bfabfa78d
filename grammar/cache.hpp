#pragma once

#include <mutex>

#include "corpus/arena.hpp"
#include "corpus/flat_map.hpp"
#include "corpus/hash.hpp"

namespace chiasm {

// A thread-safe memo of a pure function, within a budget of bytes.
//
// Entries live in two generations. When the young one has half the budget the old one is dropped,
// so whatever is asked for at least once a generation stays. Freeing entries one by one would
// riddle the heap with holes and slow every allocation, so a generation copies its values into an
// arena, with `Value::copy_to`. An Entry keeps its whole generation alive.
template <class Value>
class Cache {
 public:
  using Entry = std::shared_ptr<const Value>;

  explicit Cache(std::size_t budget) : budget_(budget) {}

  // Null if there is none.
  Entry find(Hash key) {
    const std::lock_guard lock(mutex_);
    if (const auto found = young_->values.find(key)) return {young_, *found};
    const auto found = old_->values.find(key);
    return found ? insert(key, **found) : nullptr;
  }

  Entry add(Hash key, const Value& value) {
    const std::lock_guard lock(mutex_);
    return insert(key, value);
  }

 private:
  struct Generation {
    Arena arena;
    FlatMap<const Value*> values{};
  };

  std::shared_ptr<Generation> new_generation() const {
    return std::make_shared<Generation>(Generation{Arena(budget_ / 16)});
  }

  Entry insert(Hash key, const Value& value) {
    const Entry entry(young_, &value.copy_to(young_->arena));
    young_->values.try_emplace(key, entry.get());
    if (2 * (young_->arena.bytes() + young_->values.bytes()) > budget_) {
      old_ = std::exchange(young_, new_generation());
    }
    return entry;
  }

  const std::size_t budget_;
  std::mutex mutex_;
  std::shared_ptr<Generation> young_ = new_generation(), old_ = new_generation();
};

}  // namespace chiasm
