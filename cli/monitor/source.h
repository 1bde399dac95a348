#ifndef LRD_CLI_MONITOR_SOURCE_H_
#define LRD_CLI_MONITOR_SOURCE_H_

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "cli/json.h"
#include "cli/monitor/scene.h"

namespace lrd::monitor {

// What a page is looking at. Each says so with every request, so that pages are independent.
struct Focus {
  std::string task;  // For live runs: an id, or empty for the source's own choice.
  Time time{0};      // For a recording.
};

// What is not set stays as it is.
struct PaceChange {
  std::optional<bool> paused;
  std::optional<double> rate;
};

// What the page shows: live runs, or a recording. Thread-safe.
class Source {
 public:
  virtual ~Source() = default;

  // All but the scene: `mode`, which is "live" or "replay"; `run`, which may be null; `trouble`;
  // and what else the mode has.
  virtual cli::Json Describe(const Focus& focus) = 0;
  // The scene stands still while `look` runs. It is empty if there is no run.
  virtual void Look(const Focus& focus, absl::FunctionRef<void(const Scene&)> look) = 0;
  // Does not wait for the members to agree.
  virtual absl::Status ChangePace(const Focus& focus, const PaceChange& change) = 0;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_SOURCE_H_
