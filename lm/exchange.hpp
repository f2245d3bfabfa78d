// Word classes by the exchange algorithm.
//
// Kneser and Ney (1993), "Improved Clustering Techniques for Class-Based Statistical Language
// Modelling". Each word in turn moves to the class that gives the text the highest likelihood under
// a class bigram model. Invariant: no move lowers that likelihood.
#pragma once

#include <span>
#include <vector>

#include "base/vocabulary.hpp"

namespace chiasm {

struct Bigram {
  WordId first, second;
  std::int32_t count;
};

// Improves `class_of`, in at most `sweeps` passes over `words`. Only those words move, and only to
// the classes from kFirstWord on, so the sentence end keeps a class to itself.
std::vector<WordId> exchange(std::span<const Bigram> bigrams, std::span<const WordId> words,
                             std::vector<WordId> class_of, WordId classes, int sweeps);

}  // namespace chiasm
