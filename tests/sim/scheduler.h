#ifndef LRD_TESTS_SIM_SCHEDULER_H_
#define LRD_TESTS_SIM_SCHEDULER_H_

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "net/time.h"

namespace lrd::sim {

// The simulated wall clock, and what is to happen at which instant.
class Scheduler {
 public:
  using Task = std::function<void()>;

  Instant now() const { return now_; }
  // Tasks for one instant run in the order in which they were added.
  void At(Instant time, Task task) { tasks_.emplace(std::max(time, now_), std::move(task)); }
  void In(Duration delay, Task task) { At(now_ + delay, std::move(task)); }

  // There must be one.
  void RunNext() {
    auto next = tasks_.extract(tasks_.begin());
    now_ = next.key();
    next.mapped()();
  }

 private:
  Instant now_{std::chrono::hours(1)};
  std::multimap<Instant, Task> tasks_;
};

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_SCHEDULER_H_
