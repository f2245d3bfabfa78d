#include "learn/neural/contexts.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace chiasm {
namespace {

// Visits the position of each sentence's first word, and that of its end.
template <class Visit>
void for_each_sentence(std::span<const WordId> words, Visit visit) {
  for (std::int32_t begin = 0, end = 0; end < std::ssize(words); ++end) {
    if (words[end] != kSentenceEnd) continue;
    visit(begin, end);
    begin = end + 1;
  }
}

}  // namespace

std::vector<std::int32_t> affiliations(std::span<const WordId> source,
                                       std::span<const WordId> target,
                                       std::span<const WordLink> links) {
  // A counting sort by target position, after which each position's sources start at `starts`.
  std::vector<std::int32_t> starts(target.size() + 1), sources(links.size());
  for (WordLink link : links) ++starts.at(link.target);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (WordLink link : links) sources[--starts[link.target]] = link.source;

  std::vector<std::int32_t> result(target.size());
  auto source_end = source.begin();
  for_each_sentence(target, [&](std::int32_t begin, std::int32_t end) {
    source_end = std::find(source_end, source.end(), kSentenceEnd);
    if (source_end == source.end()) throw std::invalid_argument("the source has too few sentences");
    result[end] = source_end++ - source.begin();
    for (std::int32_t place = end; place-- > begin;) {
      const auto own = std::span(sources).subspan(starts[place], starts[place + 1] - starts[place]);
      std::ranges::sort(own);
      result[place] = own.empty() ? result[place + 1] : own[(own.size() - 1) / 2];
    }
  });
  return result;
}

std::vector<WordId> windows(std::span<const WordId> words, int first, int last) {
  std::vector<WordId> rows;
  rows.reserve(words.size() * (last - first + 1));
  for_each_sentence(words, [&](std::int32_t begin, std::int32_t end) {
    for (std::int32_t place = begin; place <= end; ++place) {
      for (std::int32_t near = place + first; near <= place + last; ++near) {
        rows.push_back(near < begin ? kSentenceStart : words[std::min(near, end)]);
      }
    }
  });
  return rows;
}

std::vector<std::int32_t> mirror(std::span<const WordId> words) {
  std::vector<std::int32_t> places(words.size());
  std::iota(places.begin(), places.end(), 0);
  for_each_sentence(words, [&](std::int32_t begin, std::int32_t end) {
    std::reverse(places.begin() + begin, places.begin() + end);
  });
  return places;
}

}  // namespace chiasm
