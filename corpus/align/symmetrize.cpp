#include "corpus/align/symmetrize.hpp"

#include <algorithm>
#include <set>

namespace chiasm {
namespace {

// Adjacent neighbours come before diagonal ones.
constexpr WordLink kNeighbours[] = {{-1, 0},  {0, -1}, {1, 0},  {0, 1},
                                    {-1, -1}, {-1, 1}, {1, -1}, {1, 1}};

class Alignment {
 public:
  Alignment(int source_size, int target_size)
      : source_linked_(source_size), target_linked_(target_size) {}

  // Adds the link if at least `needed` of its two words have none yet.
  bool add(WordLink link, int needed = 0) {
    if (!source_linked_[link.source] + !target_linked_[link.target] < needed) return false;
    source_linked_[link.source] = target_linked_[link.target] = true;
    return links_.insert(link).second;
  }

  void add_all(const std::vector<WordLink>& links, int needed = 0) {
    for (WordLink link : links) add(link, needed);
  }

  // Adds candidates that touch a link and give a word its first, until none is left.
  void grow(const std::vector<WordLink>& sorted_candidates) {
    for (bool grew = true; grew;) {
      grew = false;
      for (WordLink link : links_)  // A sweep also visits the links that it adds further on.
        for (WordLink step : kNeighbours) {
          const WordLink next{link.source + step.source, link.target + step.target};
          if (std::ranges::binary_search(sorted_candidates, next)) grew |= add(next, 1);
        }
    }
  }

  std::vector<WordLink> links() const { return {links_.begin(), links_.end()}; }

 private:
  std::set<WordLink> links_;
  std::vector<bool> source_linked_, target_linked_;
};

}  // namespace

std::vector<WordLink> symmetrize(const std::vector<int>& forward, const std::vector<int>& reverse,
                                 Heuristic heuristic) {
  using enum Heuristic;
  const int source_size = std::ssize(reverse), target_size = std::ssize(forward);
  std::vector<WordLink> forward_links, reverse_links, both, disputed;
  for (int j = 0; j < target_size; ++j)
    if (forward[j] != kUnlinked) forward_links.push_back({forward[j], j});
  for (int i = 0; i < source_size; ++i)
    if (reverse[i] != kUnlinked) reverse_links.push_back({i, reverse[i]});
  std::ranges::sort(forward_links);
  if (heuristic == kForward) return forward_links;
  if (heuristic == kReverse) return reverse_links;

  std::ranges::set_intersection(forward_links, reverse_links, std::back_inserter(both));
  if (heuristic == kIntersection) return both;

  std::ranges::set_symmetric_difference(forward_links, reverse_links, std::back_inserter(disputed));
  Alignment alignment(source_size, target_size);
  alignment.add_all(both);
  if (heuristic == kUnion) {
    alignment.add_all(disputed);
    return alignment.links();
  }
  alignment.grow(disputed);
  if (heuristic != kGrowDiag) {
    const int needed = heuristic == kGrowDiagFinalAnd ? 2 : 1;
    alignment.add_all(forward_links, needed);
    alignment.add_all(reverse_links, needed);
  }
  return alignment.links();
}

}  // namespace chiasm
