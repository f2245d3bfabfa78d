// The inner loops of sentence alignment. A bead pairs a run of source sentences with a run of
// target sentences, and an alignment is a path of beads through the grid of sentence boundaries.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/vocabulary.hpp"

namespace chiasm {

// Row i of the grid has the cells `starts[i]` to `starts[i + 1]`, from the column `firsts[i]` on.
struct Band {
  std::span<const std::int64_t> firsts, starts;

  int rows() const { return std::ssize(firsts); }
  int end(int row) const { return firsts[row] + starts[row + 1] - starts[row]; }
  // -1 outside the band.
  std::int64_t cell(int row, int column) const {
    const bool is_inside = row >= 0 && row < rows() && column >= firsts[row] && column < end(row);
    return is_inside ? starts[row] + column - firsts[row] : -1;
  }
};

// How many sentences a bead has on each side. One with an empty side is a gap.
struct BeadShape {
  std::int32_t sources, targets;
};

struct BeadPath {
  std::vector<std::int32_t> shapes;
  std::vector<float> posteriors;
};

// The best path from the band's first cell to its last, and each of its beads' posterior.
//
// `scores` has a row for each shape, with the log score of the bead that ends in each cell.
// A gap gains `run_bonus` if it follows another. Invariant: after a cell's turn, its forward value
// sums every path to it (Moore 2002, "Fast and Accurate Sentence Alignment of Bilingual Corpora").
BeadPath best_beads(const Band& band, std::span<const BeadShape> shapes,
                    std::span<const float> scores, float run_bonus);

// Sentences end to end. Each is followed by one separator.
struct SentenceWords {
  std::span<const WordId> words;
  std::span<const std::int64_t> starts;

  std::span<const WordId> operator[](int at) const {
    return words.subspan(starts[at], starts[at + 1] - starts[at] - 1);
  }
};

// Word f has the translations `starts[f]` to `starts[f + 1]`, each with p(e | f) / p(e) as its
// ratio. `unknown[f]` is the rest of its probability, which goes to any word by its frequency.
// Both languages have one vocabulary.
struct Translations {
  std::span<const std::int64_t> starts;
  std::span<const WordId> words;
  std::span<const float> ratios, unknown;
};

// IBM Model 1's log p(e | f) / p(e), where e is the emitted sentence before a cell's column, and f
// is the last 1 to `longest` given sentences before its row. The result has a row for each length.
std::vector<float> model1_evidence(const Band& band, const SentenceWords& given,
                                   const SentenceWords& emitted, const Translations& table,
                                   int longest);

}  // namespace chiasm
