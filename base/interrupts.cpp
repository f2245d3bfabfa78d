#include "base/interrupts.hpp"

#include <nanobind/nanobind.h>

#include <stdexcept>

namespace chiasm {
namespace {

// Taking the GIL from a busy thread costs 5 ms, so signals are checked only this often.
constexpr std::chrono::milliseconds kSignalPeriod{100};

std::atomic<unsigned long> main_thread;
thread_local std::shared_ptr<const std::atomic<bool>> thread_cancelled;

}  // namespace

void Cancellation::watch() const { thread_cancelled = cancelled_; }

void InterruptPoll::check() {
  if (thread_cancelled && *thread_cancelled) throw std::runtime_error("The work was cancelled.");
  if (PyThread_get_thread_ident() != main_thread) return;
  if (Clock::now() - signals_checked_ < kSignalPeriod) return;
  const nanobind::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
  signals_checked_ = Clock::now();
}

void set_main_thread(unsigned long ident) { main_thread = ident; }

}  // namespace chiasm
