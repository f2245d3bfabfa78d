#pragma once

#include <vector>

#include "base/hash.hpp"
#include "lm/language_model.hpp"

namespace chiasm {

// Remembers recent joins. Hypotheses that meet at the same words differ mostly at their far ends,
// which a join does not look at, so most joins are found here.
class JoinCache {
 public:
  explicit JoinCache(const LanguageModel& model) : model_(model), slots_(1 << kBits) {}

  const LanguageModel& model() const { return model_; }

  // The model's join, but only those parts of the result that depend on the meeting ends.
  const Scored& join(NgramId left, bool closed, NgramId right, const State& second) {
    const auto key =
        pair_key(closed ? right | kClosed : left, second.left | kClosed * second.closed);
    return remembered(key, [&] { return model_.join({left, closed, right}, second); });
  }

  // Any other fragment of this model can be kept too, under a hash of what it spells.
  const Scored& remembered(std::uint64_t key, auto score) {
    Slot& slot = slots_[home_slot(key, kBits)];
    if (slot.key != key) slot = {key, score()};
    return slot.scored;
  }

 private:
  static constexpr int kBits = 12;  // A larger cache misses the CPU's own too often.
  static constexpr std::uint32_t kClosed = 1u << 31;
  struct Slot {
    std::uint64_t key = 0;  // No join has this key: it would be of two empty fragments.
    Scored scored;
  };

  const LanguageModel& model_;
  std::vector<Slot> slots_;
};

// A fragment that grows to the right. It holds a State as plain numbers, which stay in registers;
// with bit fields, the search's innermost loop takes twice as long.
class Concatenation {
 public:
  explicit Concatenation(JoinCache& joins) : joins_(joins) {}

  // Each returns what it adds to the log probability.
  float append(const Scored& next) {
    log_prob_ += next.log_prob;
    return next.log_prob + append(next.state);
  }

  float append(const State& next) {
    if (next.left == kEmptyNgram && !next.closed) return 0;
    if (left_ == kEmptyNgram && !closed_) {
      left_ = next.left, closed_ = next.closed, right_ = next.right;
      return 0;
    }
    const Scored& joined = joins_.join(left_, closed_, right_, next);
    log_prob_ += joined.log_prob;
    left_ = closed_ ? left_ : joined.state.left;
    closed_ |= joined.state.closed;
    right_ = next.closed ? next.right : joined.state.right;
    return joined.log_prob;
  }

  float log_prob() const { return log_prob_; }
  State state() const { return {left_, closed_, right_}; }
  Scored scored() const { return {log_prob_, state()}; }

 private:
  JoinCache& joins_;
  float log_prob_ = 0;
  NgramId left_ = kEmptyNgram, right_ = kEmptyNgram;
  bool closed_ = false;
};

}  // namespace chiasm
