// Stops a long loop that runs without the GIL, after Ctrl-C or when its result is not wanted.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>

namespace chiasm {

// Python delivers signals only to its main thread. This stops the loops of other threads.
class Cancellation {
 public:
  // Makes the calling thread's loops check this cancellation from now on.
  void watch() const;
  void cancel() { *cancelled_ = true; }

 private:
  std::shared_ptr<std::atomic<bool>> cancelled_ = std::make_shared<std::atomic<bool>>();
};

// A loop calls this at each step. It throws if the thread is cancelled or a signal handler raises.
class InterruptPoll {
 public:
  void operator()() {
    if (steps_++ % kStepsPerCheck == 0) [[unlikely]] {
      check();
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr unsigned kStepsPerCheck = 256;

  void check();

  unsigned steps_ = 0;
  Clock::time_point signals_checked_ = Clock::now();
};

// Tells the polls which thread runs signal handlers, by its `threading.get_ident()`.
void set_main_thread(unsigned long ident);

}  // namespace chiasm
