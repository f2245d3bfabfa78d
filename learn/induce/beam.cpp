#include "learn/induce/beam.hpp"

#include <queue>

#include "base/flat_map.hpp"

namespace chiasm::induction {
namespace {

class BeamSearch {
 public:
  BeamSearch(const WordCosts& costs, int beam, float threshold)
      : costs_(costs),
        beam_(beam),
        threshold_(threshold),
        sources_(costs.links.rows()),
        targets_(costs.links.columns()),
        beams_(sources_ * (sources_ + 1)) {}

  std::vector<Bispan> search() {
    for (int width = 1; width <= sources_; ++width)
      for (int i = 0; i + width <= sources_; ++i) {
        offer_parts(i, i + width);
        keep_best(i, i + width);
      }
    complete();
    return std::move(cells_);
  }

 private:
  // A target span of the source span at hand.
  struct Item {
    float cost;
    int begin, end;
    auto operator<=>(const Item&) const = default;
  };

  std::vector<Item>& beam_of(int i, int j) { return beams_[i * (sources_ + 1) + j]; }

  // Proposes the source span as a linked word, a shorter span and an unlinked word, or two spans.
  void offer_parts(int i, int j) {
    agenda_ = {};
    for (int k = 0; j == i + 1 && k < targets_; ++k) agenda_.push({costs_.links[i][k], k, k + 1});
    if (j == i + 1) return;
    for (const auto [cost, k, l] : beam_of(i + 1, j))
      agenda_.push({cost + costs_.unlinked_sources[i], k, l});
    for (const auto [cost, k, l] : beam_of(i, j - 1))
      agenda_.push({cost + costs_.unlinked_sources[j - 1], k, l});
    for (int middle = i + 1; middle < j; ++middle)
      for (const Item left : beam_of(i, middle))
        for (const Item right : beam_of(middle, j)) {
          const float cost = left.cost + right.cost;
          if (left.end == right.begin) agenda_.push({cost, left.begin, right.end});
          if (right.end == left.begin)
            agenda_.push({cost + costs_.inversion, right.begin, left.end});
        }
  }

  // Pops items best first. Each kept item is proposed again with one more unlinked target word.
  void keep_best(int i, int j) {
    std::vector<Item>& kept = beam_of(i, j);
    seen_.clear();
    while (!agenda_.empty() && std::ssize(kept) < beam_) {
      const auto [cost, k, l] = agenda_.top();
      agenda_.pop();
      if (!kept.empty() && cost > kept[0].cost + threshold_) break;
      if (!seen_.try_emplace(k * (targets_ + 1) + l).second) continue;
      kept.push_back({cost, k, l});
      cells_.push_back(Bispan::of(i, j, k, l));
      if (k > 0) agenda_.push({cost + costs_.unlinked_targets[k - 1], k - 1, l});
      if (l < targets_) agenda_.push({cost + costs_.unlinked_targets[l], k, l + 1});
    }
  }

  // Each item of the whole source takes in the rest of the target, a word at a time.
  void complete() {
    for (auto [cost, k, l] : beam_of(0, sources_))
      while (k > 0 || l < targets_) {
        k > 0 ? --k : ++l;
        cells_.push_back(Bispan::of(0, sources_, k, l));
      }
  }

  const WordCosts& costs_;
  const int beam_;
  const float threshold_;
  const int sources_, targets_;
  std::vector<std::vector<Item>> beams_;
  std::priority_queue<Item, std::vector<Item>, std::greater<>> agenda_;
  FlatMap<bool> seen_;
  std::vector<Bispan> cells_;
};

}  // namespace

std::vector<Bispan> beam_search(const WordCosts& costs, int beam, float threshold) {
  return BeamSearch(costs, beam, threshold).search();
}

}  // namespace chiasm::induction
