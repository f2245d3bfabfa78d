#include "learn/induce/chart.hpp"

#include <cmath>

namespace chiasm::induction {
namespace {

// An index below `count`, in proportion to `weight`. The weights sum to `total`, but for rounding.
template <class Weight>
int choose(int count, double total, Random& random, Weight weight) {
  double rest = total * random();
  int chosen = 0;
  for (int index = 0; index < count && rest >= 0; ++index) {
    const double share = weight(index);
    if (share > 0) chosen = index;
    rest -= share;
  }
  return chosen;
}

}  // namespace

Chart::Chart(const Space& space, int pair, const std::function<double(int)>& weight)
    : space_(space),
      pair_(space.pairs[pair]),
      labels_(space.labels),
      symbols_(labels_ + std::ssize(space.bodies)),
      splits_(pair_.cells),
      inside_(pair_.cells.size() * symbols_) {
  for (int symbol = labels_; const Body body : space.bodies)
    joins_[body.inverted].push_back({symbol++, body.left, body.right});
  for (int rule = 0; rule < space.first_phrase() * labels_; ++rule) rules_.push_back(weight(rule));
  for (const int phrase : pair_.leaves)
    for (int label = 0; label < labels_; ++label)
      phrases_.push_back(weight(event(space.first_phrase() + phrase, label)));
  scale_phrases();
  for (int cell = 0; cell <= root(); ++cell) fill_cell(cell);
  for (int label = 0; label < labels_; ++label)
    total_ += rule(kRoot, label) * inside(root())[label];
}

// Every derivation has each word once, so a factor for each word changes no posterior. It is
// chosen so that a typical word's best phrase pair weighs 1, which keeps sums within a double.
void Chart::scale_phrases() {
  const Bispan whole = pair_.cells.back();
  std::vector<double> best(whole.size(), -100);
  for (int cell = 0; is_leaf(cell); ++cell) {
    const Bispan span = pair_.cells[cell];
    const auto weights = std::span(phrases_).subspan(cell * labels_, labels_);
    const double per_word = std::log(std::ranges::max(weights)) / span.size();
    const auto raise = [&](int begin, int end) {
      for (int word = begin; word < end; ++word) best[word] = std::max(best[word], per_word);
    };
    raise(span.source_begin, span.source_end);
    raise(whole.source_end + span.target_begin, whole.source_end + span.target_end);
  }
  for (const double per_word : best) log_scale_ += per_word;
  const double factor = std::exp(-log_scale_ / whole.size());
  for (int cell = 0; is_leaf(cell); ++cell)
    for (int label = 0; label < labels_; ++label)
      for (int word = 0; word < pair_.cells[cell].size(); ++word)
        phrases_[cell * labels_ + label] *= factor;
}

void Chart::fill_cell(int cell) {
  double* const sums = &inside_[std::size_t(cell) * symbols_];
  for (const Split split : splits_[cell]) {
    const double *left = inside(split.left), *right = inside(split.right);
    for (const Join join : joins_[split.inverted])
      sums[join.whole] += left[join.left] * right[join.right];
  }
  for (int label = 0; label < labels_; ++label) sums[label] = emission(cell, label);
  for (int body = labels_; body < symbols_; ++body)
    for (int label = 0; label < labels_; ++label)
      sums[label] += rule(outcome_of(body), label) * sums[body];
}

double Chart::log_total() const { return std::log(total_) + log_scale_; }

Derivation Chart::draw(Random& random) const {
  const int label = choose(labels_, total_, random,
                           [&](int label) { return rule(kRoot, label) * inside(root())[label]; });
  Derivation steps{{root(), event(kRoot, label)}};
  draw_label(root(), label, random, steps);
  return steps;
}

void Chart::draw_label(int cell, int label, Random& random, Derivation& steps) const {
  const int choice = choose(1 + symbols_ - labels_, inside(cell)[label], random, [&](int choice) {
    return choice == 0 ? emission(cell, label)
                       : rule(kEmit + choice, label) * inside(cell)[labels_ + choice - 1];
  });
  steps.push_back({cell, event(kEmit + choice, label)});
  if (choice > 0) return draw_children(cell, labels_ + choice - 1, random, steps);
  steps.push_back({cell, event(space_.first_phrase() + pair_.leaves[cell], label)});
}

void Chart::draw_children(int cell, int symbol, Random& random, Derivation& steps) const {
  if (symbol < labels_) return draw_label(cell, symbol, random, steps);
  const Body body = space_.bodies[symbol - labels_];
  const auto splits = splits_[cell];
  const Split split = splits[choose(std::ssize(splits), inside(cell)[symbol], random, [&](int n) {
    const auto [left, right, inverted] = splits[n];
    return inverted == body.inverted ? inside(left)[body.left] * inside(right)[body.right] : 0;
  })];
  draw_children(split.left, body.left, random, steps);
  draw_children(split.right, body.right, random, steps);
}

// The inside pass in reverse. Outside weights are divided by the total, so products are counts.
void Chart::expect(std::span<double> rules, std::span<double> leaves) const {
  std::vector<double> weights(inside_.size());
  const auto outside = [&](int cell) { return &weights[std::size_t(cell) * symbols_]; };
  for (int label = 0; label < labels_; ++label) {
    outside(root())[label] = rule(kRoot, label) / total_;
    rules[event(kRoot, label)] += outside(root())[label] * inside(root())[label];
  }
  for (int cell = root(); cell >= 0; --cell) {
    double* const around = outside(cell);
    for (int label = 0; is_leaf(cell) && label < labels_; ++label) {
      const double emitted = around[label] * emission(cell, label);
      rules[event(kEmit, label)] += emitted;
      leaves[cell * labels_ + label] += emitted;
    }
    for (int body = labels_; body < symbols_; ++body)
      for (int label = 0; label < labels_; ++label) {
        const double above = around[label] * rule(outcome_of(body), label);
        around[body] += above;
        rules[event(outcome_of(body), label)] += above * inside(cell)[body];
      }
    for (const auto [left, right, inverted] : splits_[cell])
      for (const Join join : joins_[inverted]) {
        outside(left)[join.left] += around[join.whole] * inside(right)[join.right];
        outside(right)[join.right] += around[join.whole] * inside(left)[join.left];
      }
  }
}

}  // namespace chiasm::induction
