// The inside-outside algorithm over a pair's cells, for the sampler and for EM.
#pragma once

#include <functional>

#include "learn/induce/space.hpp"

namespace chiasm::induction {

// A derivation lists its events from the root down, children in source order.
struct Step {
  std::int32_t cell, event;
};
using Derivation = std::vector<Step>;

// Uniform numbers in [0, 1) that depend on the seed alone, on every platform.
class Random {
 public:
  explicit Random(Hash seed) : seed_(seed) {}
  double operator()() { return (combine(combine(seed_, ++count_), 0) >> 11) * 0x1p-53; }

 private:
  Hash seed_;
  std::uint64_t count_ = 0;
};

// Wu (1997), "Stochastic Inversion Transduction Grammars and Bilingual Parsing of Parallel
// Corpora". A derivation's weight is the product of the weights of its events. Invariant: a cell
// comes after its parts, so one pass fills `inside(cell)[symbol]` with the weight of all the ways
// in which that label or body yields the cell.
class Chart {
 public:
  Chart(const Space& space, int pair, const std::function<double(int event)>& weight);

  // The log of the weight of all derivations.
  double log_total() const;

  // A derivation with a chance in proportion to its weight.
  Derivation draw(Random& random) const;

  // Adds how often each event is expected: by outcome and label in `rules` for those before the
  // phrase pairs, and by leaf and label in `leaves`.
  void expect(std::span<double> rules, std::span<double> leaves) const;

 private:
  struct Join {
    int whole, left, right;  // Symbols.
  };

  void scale_phrases();
  void fill_cell(int cell);
  void draw_label(int cell, int label, Random& random, Derivation& steps) const;
  void draw_children(int cell, int symbol, Random& random, Derivation& steps) const;

  bool is_leaf(int cell) const { return cell < std::ssize(pair_.leaves); }
  int root() const { return std::ssize(pair_.cells) - 1; }
  int event(int outcome, int label) const { return outcome * labels_ + label; }
  // The outcome that rewrites a label as this body.
  int outcome_of(int symbol) const { return kFirstBody + symbol - labels_; }
  double rule(int outcome, int label) const { return rules_[event(outcome, label)]; }
  double emission(int cell, int label) const {
    return is_leaf(cell) ? rule(kEmit, label) * phrases_[cell * labels_ + label] : 0;
  }
  const double* inside(int cell) const { return &inside_[std::size_t(cell) * symbols_]; }

  const Space& space_;
  const Space::Pair& pair_;
  const int labels_, symbols_;
  const Splits splits_;
  std::array<std::vector<Join>, 2> joins_;  // The straight bodies, and the inverted ones.
  std::vector<double> rules_, phrases_, inside_;
  double log_scale_ = 0, total_ = 0;
};

}  // namespace chiasm::induction
