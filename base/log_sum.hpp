#pragma once

#include <algorithm>
#include <cmath>

namespace chiasm {

// log(exp(a) + exp(b)). A float holds their difference exactly enough, and is quicker.
template <class Real>
Real log_sum(Real a, Real b) {
  const auto [low, high] = std::minmax(a, b);
  return high - low < 16 ? high + std::log1p(std::exp(float(low - high))) : high;
}

}  // namespace chiasm
