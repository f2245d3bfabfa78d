#pragma once

#include <mutex>

namespace chiasm {

// A mutex that `fork` waits for, so that the child finds it free and the data under it whole.
// Callers may be given the same one, so a thread must hold only one at a time.
std::mutex& fork_safe_mutex();

}  // namespace chiasm
