#include "support/parallel.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "support/cores.hpp"

namespace entrospan::detail {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollInterval{50};
constexpr std::size_t kMaxThreads = 256;

/// Unwinds a worker once another has failed. The caller sees that first failure instead.
struct Abandoned : std::exception {};

/// Phases follow each other within microseconds, sooner than a sleeping thread wakes.
template <class Condition>
void spin_briefly_until(const Condition& ready) {
  const auto deadline = Clock::now() + std::chrono::microseconds(300);
  while (!ready() && Clock::now() < deadline) std::this_thread::yield();
}

}  // namespace

class Team::Helpers {
 public:
  Helpers(Team& team, std::size_t count) : team_(team) {
    threads_.reserve(count);
    try {
      while (threads_.size() < count) {
        threads_.emplace_back(&Helpers::serve, this, threads_.size() + 1);
      }
    } catch (const std::exception&) {
      // The system has no more threads to give. Fewer reach the same result.
    }
  }
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;

  ~Helpers() {
    announce(nullptr, 0);
    for (std::thread& thread : threads_) thread.join();
  }

  [[nodiscard]] bool failed() const { return failed_.load(std::memory_order_relaxed); }

  void share(std::size_t tasks, const Task& body) {
    announce(&body, tasks);
    take_tasks(0);
    const auto finished = [&] { return busy_ == 0; };
    spin_briefly_until(finished);
    while (!finished()) {
      recording_failure([&] { team_.checkpoint(0); });
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, kPollInterval, finished);
    }
    if (failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  /// Starts a phase. A null body dismisses the helpers.
  void announce(const Task* body, std::size_t tasks) {
    const std::lock_guard lock(mutex_);
    body_ = body;
    tasks_ = tasks;
    next_task_ = 0;
    busy_ = threads_.size();
    ++phase_;
    changed_.notify_all();
  }

  void serve(std::size_t worker) {
    const IeeeArithmetic arithmetic;
    for (std::size_t awaited = 1;; ++awaited) {
      const auto announced = [&] { return phase_ == awaited; };
      spin_briefly_until(announced);
      if (!announced()) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, announced);
      }
      if (body_ == nullptr) return;
      take_tasks(worker);
      if (--busy_ == 0) {
        const std::lock_guard lock(mutex_);
        changed_.notify_all();
      }
    }
  }

  void take_tasks(std::size_t worker) {
    recording_failure([&] {
      for (std::size_t task = next_task_++; task < tasks_; task = next_task_++) {
        team_.checkpoint(worker);
        (*body_)(task, worker);
      }
    });
  }

  template <class Work>
  void recording_failure(const Work& work) {
    try {
      work();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  Team& team_;
  std::mutex mutex_;
  std::condition_variable changed_;
  const Task* body_ = nullptr;
  std::size_t tasks_ = 0;
  std::atomic<std::size_t> phase_{0};
  std::atomic<std::size_t> next_task_{0};
  std::atomic<std::size_t> busy_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
  std::vector<std::thread> threads_;
};

Team::Team() = default;

Team::Team(const Execution& execution, std::size_t useful_threads)
    : execution_(&execution), useful_threads_(std::min(useful_threads, kMaxThreads)) {}

Team::Team(Team& outer, std::size_t outer_worker) : outer_(&outer), outer_worker_(outer_worker) {}

Team::~Team() = default;

std::size_t Team::size() const {
  if (useful_threads_ <= 1) return 1;
  if (size_ == 0) {
    const std::size_t workers = execution_->workers;
    size_ = std::min(useful_threads_, workers > 0 ? workers : usable_cores());
  }
  return size_;
}

void Team::share(std::size_t tasks, const Task& body) {
  if (!helpers_) helpers_ = std::make_unique<Helpers>(*this, size() - 1);
  helpers_->share(tasks, body);
}

void Team::checkpoint(std::size_t worker) {
  if (outer_ != nullptr) outer_->checkpoint(outer_worker_);
  if (helpers_ && helpers_->failed()) throw Abandoned{};
  if (worker != 0 || execution_ == nullptr || !execution_->poll) return;
  const auto now = Clock::now();
  if (now < next_poll_) return;
  // The first checkpoint only starts the clock, so a short call never polls.
  if (std::exchange(next_poll_, now + kPollInterval) != Clock::time_point{}) execution_->poll();
}

}  // namespace entrospan::detail
