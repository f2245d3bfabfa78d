#pragma once

#include <stdexcept>
#include <string>

namespace chiasm {

// A fault in what the user gave. Python sees it as chiasm.InputError.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One input exceeds a limit. The system is unharmed, so a run may go on to the next input.
struct TooLarge : InputError {
  using InputError::InputError;
};

}  // namespace chiasm
