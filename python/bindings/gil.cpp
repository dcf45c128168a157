#include "gil.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace entrospan::bindings {
namespace {

namespace py = pybind11;

std::atomic<unsigned long> main_thread{0};

int note_main_thread(void* /*unused*/) {
  main_thread = PyThread_get_thread_ident();
  return 0;
}

}  // namespace

void track_main_thread() {
  // Any thread may import us, but only the main one runs pending calls.
  Py_AddPendingCall(note_main_thread, nullptr);
  const py::object at_fork = py::getattr(py::module_::import("os"), "register_at_fork", py::none());
  if (at_fork.is_none()) return;
  at_fork(py::arg("after_in_child") = py::cpp_function([] { note_main_thread(nullptr); }));
}

void on_main_thread(const std::function<void()>& work) {
  if (PyThread_get_thread_ident() != main_thread) return;
  const py::gil_scoped_acquire gil;
  work();
}

Execution interruptible(std::size_t workers) {
  return {workers, [] {
            on_main_thread([] {
              if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            });
          }};
}

GilRelease::~GilRelease() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // Python is exiting and has called pthread_exit, which glibc carries out as an exception. It
    // would abort the process here, so wait for the end instead, as Python 3.14 itself does.
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

}  // namespace entrospan::bindings
