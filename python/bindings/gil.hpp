// Letting go of the GIL while the core works, and taking it back safely.
#pragma once

#include <pybind11/pybind11.h>

#include <cstddef>
#include <functional>

#include "entrospan/execution.hpp"

namespace entrospan::bindings {

/// Call once, on import.
void track_main_thread();

/// Runs `work` with the GIL if this is Python's main thread, and otherwise does nothing. Python
/// kills a daemon thread that asks for the GIL at exit, which must not happen inside the core.
void on_main_thread(const std::function<void()>& work);

/// Lets Ctrl-C cancel the call.
Execution interruptible(std::size_t workers);

/// Unlike pybind11's gil_scoped_release, it survives the interpreter's exit.
class GilRelease {
 public:
  GilRelease() : state_(PyEval_SaveThread()) {}
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease();

 private:
  PyThreadState* state_;
};

template <class Work>
auto without_gil(const Work& work) {
  const GilRelease released;
  return work();
}

}  // namespace entrospan::bindings
