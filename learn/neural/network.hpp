// The inner loops of network.py, which describes the network.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace chiasm {

template <class T>
struct Rows {
  T* data;
  std::size_t count, width;

  std::span<T> operator[](std::size_t row) const { return {data + row * width, width}; }
};

// One step of gradient descent on some rows of a matrix. `gradients` has a row for each of `rows`,
// and those of a repeated row are added up first.
//
// AdaGrad (Duchi et al. 2011), with one sum of squared gradients for a whole row. A rare word's
// vector takes long steps, a common one's short steps, and the other rows cost nothing.
void descend(Rows<float> matrix, std::span<float> squares, std::span<const std::int32_t> rows,
             Rows<const float> gradients, float rate);

struct Network {
  Rows<const float> vectors, hidden, outputs;
};

// The score of each word in its context.
//
// The translations in a list share most of their words. So what a word adds to the hidden layer
// from one place in the context is worked out once (Devlin et al. 2014), and so is a whole score.
std::vector<float> log_probs(const Network& network, Rows<const std::int32_t> contexts,
                             std::span<const std::int32_t> words);

}  // namespace chiasm
