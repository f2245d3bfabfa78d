#pragma once

#include <list>
#include <mutex>
#include <thread>

#include "base/arena.hpp"
#include "base/flat_map.hpp"
#include "base/fork_safe_mutex.hpp"
#include "base/hash.hpp"

namespace chiasm {

// A thread-safe memo of a pure function, within a budget of bytes.
//
// Entries live in two generations. When the young one has half the budget the old one is dropped,
// so whatever is asked for at least once a generation stays. Freeing entries one by one would
// fragment the heap and slow every allocation, so a generation copies its values into
// arenas, with `Value::copy_to`. An Entry keeps its whole generation alive.
template <class Value>
class Cache {
 public:
  using Entry = std::shared_ptr<const Value>;

  explicit Cache(std::size_t budget) : budget_(budget) {}

  // Null if there is none.
  Entry find(Hash key) {
    auto held = lock();
    if (const auto found = young_->values.find(key)) return {young_, *found};
    const auto found = old_->values.find(key);
    if (!found) return nullptr;
    const Entry aged(old_, *found);
    held.unlock();
    return add(key, *aged);
  }

  // The copy may wait for fresh pages, so it is made outside the lock, in an arena of its own.
  Entry add(Hash key, const Value& value) {
    const auto [generation, arena] = borrow_arena();
    const std::size_t before = arena->bytes();
    const Entry entry(generation, &value.copy_to(*arena));

    std::shared_ptr<Generation> dropped;  // It too is freed outside the lock.
    const auto held = lock();
    generation->bytes += arena->bytes() - before;
    generation->idle.push_back(arena);
    generation->values.try_emplace(key, entry.get());
    if (2 * (young_->bytes + young_->values.bytes()) > budget_) {
      dropped = std::exchange(old_, std::exchange(young_, std::make_shared<Generation>()));
    }
    return entry;
  }

 private:
  struct Generation {
    std::list<Arena> arenas;
    std::vector<Arena*> idle;
    std::size_t bytes = 0;
    FlatMap<const Value*> values;
  };

  // Spins, since the lock is held for far less time than it takes to wake a thread.
  std::unique_lock<std::mutex> lock() {
    while (!mutex_.try_lock()) std::this_thread::yield();
    return {mutex_, std::adopt_lock};
  }

  std::pair<std::shared_ptr<Generation>, Arena*> borrow_arena() {
    const auto held = lock();
    if (young_->idle.empty()) return {young_, &young_->arenas.emplace_back(budget_ / 16)};
    Arena* const arena = young_->idle.back();
    young_->idle.pop_back();
    return {young_, arena};
  }

  const std::size_t budget_;
  std::mutex& mutex_ = fork_safe_mutex();
  std::shared_ptr<Generation> young_ = std::make_shared<Generation>();
  std::shared_ptr<Generation> old_ = std::make_shared<Generation>();
};

}  // namespace chiasm
