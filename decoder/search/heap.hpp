#pragma once

#include <algorithm>
#include <vector>

namespace chiasm {

// A max-heap of small values. Which child is greater cannot be predicted, so `pop` adds the
// comparison to the index where std::pop_heap branches on it.
template <class T>
class Heap {
 public:
  bool empty() const { return items_.empty(); }
  void clear() { items_.clear(); }

  void push(T item) {
    items_.push_back(item);
    sift_up(items_.size() - 1, item);
  }

  T pop() {
    const T top = items_.front(), last = items_.back();
    std::size_t hole = 0;
    for (std::size_t child = 1; child + 1 < items_.size(); child = 2 * hole + 1) {
      child += items_[child] < items_[child + 1];
      items_[hole] = items_[child];
      hole = child;
    }
    sift_up(hole, last);
    items_.pop_back();
    return top;
  }

 private:
  void sift_up(std::size_t hole, T item) {
    for (; hole > 0 && items_[(hole - 1) / 2] < item; hole = (hole - 1) / 2) {
      items_[hole] = items_[(hole - 1) / 2];
    }
    items_[hole] = item;
  }

  std::vector<T> items_;
};

}  // namespace chiasm
