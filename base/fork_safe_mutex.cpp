#include "base/fork_safe_mutex.hpp"

#include <array>
#include <atomic>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace chiasm {
namespace {

// Each has a cache line to itself.
struct alignas(64) PaddedMutex : std::mutex {};

// Fork handlers cannot be removed, so they guard a fixed set, which is handed out in turn.
std::array<PaddedMutex, 32> mutexes;
std::atomic<std::size_t> handed_out;

#ifndef _WIN32
void lock_all() {
  for (auto& mutex : mutexes) mutex.lock();
}

void unlock_all() {
  for (auto& mutex : mutexes) mutex.unlock();
}

[[maybe_unused]] const int registered = pthread_atfork(lock_all, unlock_all, unlock_all);
#endif

}  // namespace

std::mutex& fork_safe_mutex() { return mutexes[handed_out++ % mutexes.size()]; }

}  // namespace chiasm
