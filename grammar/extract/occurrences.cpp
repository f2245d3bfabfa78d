#include "grammar/extract/occurrences.hpp"

#include <bit>
#include <numeric>
#include <tuple>

#include "base/prefetch.hpp"

namespace chiasm {
namespace {

// How many places ahead the text is fetched, so that cache misses overlap.
constexpr std::size_t kAhead = 16;

// Up to `count` of the chunk's places. The golden step visits each place once, and spreads any
// prefix of the visits evenly.
std::vector<Position> scattered(Words text, Chunk chunk, std::size_t count) {
  const std::size_t all = chunk.places.size();
  auto step = static_cast<std::size_t>(all * 0.6180339887498949);
  while (std::gcd(step, all) != 1) ++step;
  std::vector<Position> places(std::min(count, all));
  std::size_t next = 0;
  for (Position& place : places) {
    place = chunk.places[next];
    require_intact(place + chunk.words.size() < text.size());
    next += next + step < all ? step : step - all;
  }
  return places;
}

// Places the other chunks around one that is fixed: those to its right, then those to its left.
struct Matcher {
  Words words;
  std::span<const Chunk> chunks;
  Position max_span;
  std::vector<Occurrence> found;

  bool matches(Position position, Symbols run) const {
    // The text ends with kSentenceEnd, which is in no run, so this stops inside it.
    for (Symbol word : run) {
      if (words[position++] != word) return false;
    }
    return true;
  }

  // Chunks `first` to `last` are placed in `at`.
  void complete(const Occurrence& at, std::size_t first, std::size_t last) {
    if (last + 1 < chunks.size()) return place_right(at, first, last + 1);
    if (first > 0) return place_left(at, first - 1, last);
    found.push_back(at);
  }

  void place_right(const Occurrence& at, std::size_t first, std::size_t next) {
    const Symbols run = chunks[next].words;
    const Position size = run.size(), limit = at.span.begin + max_span;
    for (Position p = at.span.end + 1; p + size <= limit && words[p - 1] != kSentenceEnd; ++p) {
      if (!matches(p, run)) continue;
      Occurrence wider = at;
      wider.gaps[next - 1] = {at.span.end, p};
      wider.span.end = p + size;
      complete(wider, first, next);
    }
  }

  void place_left(const Occurrence& at, std::size_t next, std::size_t last) {
    const Symbols run = chunks[next].words;
    const Position size = run.size(), limit = size + at.span.end - std::min(at.span.end, max_span);
    for (Position end = at.span.begin; end-- > limit && words[end] != kSentenceEnd;) {
      if (!matches(end - size, run)) continue;
      Occurrence wider = at;
      wider.gaps[next] = {end, at.span.begin};
      wider.span.begin = end - size;
      complete(wider, next, last);
    }
  }
};

// The anchor's places that may have all the other chunks' words in reach.
std::vector<Position> likely_places(std::span<const Chunk> chunks, std::size_t anchored,
                                    const Anchor& anchor) {
  std::vector<Position> likely;
  likely.reserve(anchor.places.size());
  for (std::size_t block = 0; block < anchor.before.blocks(); ++block) {
    std::uint64_t places = UINT64_MAX;
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      if (i == anchored) continue;
      const Signatures& side = i < anchored ? anchor.before : anchor.after;
      for (WordId word : chunks[i].words) places &= side.may_hold(block, word);
    }
    for (; places != 0; places &= places - 1) {
      likely.push_back(anchor.places[block * Signatures::kBlock + std::countr_zero(places)]);
    }
  }
  return likely;
}

}  // namespace

Anchor::Anchor(Words text, Chunk chunk, Position max_span, std::size_t tries, Arena& arena)
    : places(arena.copy<const Position>(scattered(text, chunk, tries))),
      before(places.size(), arena),
      after(places.size(), arena) {
  const Position size = chunk.words.size();
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Position coming = places[std::min(i + kAhead, places.size() - 1)];
    prefetch(text.cells, coming - max_span, coming + max_span);
    const Position begin = places[i], end = begin + size;
    // A word beside the chunk can only be in a gap.
    for (Position p = begin; p-- > end - std::min(end, max_span) && text[p] != kSentenceEnd;) {
      if (p + 1 < begin) before.add(i, text[p]);
    }
    for (Position p = end; p < begin + max_span && text[p] != kSentenceEnd; ++p) {
      if (p > end) after.add(i, text[p]);
    }
  }
}

const Anchor& Anchor::copy_to(Arena& arena) const {
  Anchor& copy = arena.add(*this);
  copy.places = arena.copy(places);
  copy.before = before.copy_to(arena), copy.after = after.copy_to(arena);
  return copy;
}

std::vector<Occurrence> sample_occurrences(Words text, Chunk chunk, Position max_span,
                                           Sampling sampling) {
  const Position size = chunk.words.size();
  if (size > max_span) return {};
  auto places = scattered(text, chunk, std::min(sampling.size, sampling.tries));
  std::ranges::sort(places);
  std::vector<Occurrence> found;
  found.reserve(places.size());
  for (Position place : places) found.push_back({{place, place + size}});
  return found;
}

std::vector<Occurrence> sample_occurrences(Words text, std::span<const Chunk> chunks,
                                           std::size_t anchored, const Anchor& anchor,
                                           Position max_span, std::size_t size) {
  const auto likely = likely_places(chunks, anchored, anchor);
  const Position width = chunks[anchored].words.size();
  const Position left = anchored > 0 ? max_span / 2 : 0;
  const Position right = anchored + 1 < chunks.size() ? max_span / 2 : 0;
  Matcher matcher{text, chunks, max_span, {}};
  matcher.found.reserve(std::min(size, likely.size()) + kAhead);
  for (std::size_t i = 0, fetched = 0; i < likely.size() && matcher.found.size() < size; ++i) {
    for (; fetched < std::min(i + kAhead, likely.size()); ++fetched) {
      prefetch(text.cells, likely[fetched] - left, likely[fetched] + right);
    }
    matcher.complete({{likely[i], likely[i] + width}}, anchored, anchored);
  }
  std::ranges::sort(matcher.found, {}, [](const Occurrence& at) {
    return std::tuple(at.span.begin, at.gaps[0].end, at.gaps[1].end);
  });
  return std::move(matcher.found);
}

}  // namespace chiasm
