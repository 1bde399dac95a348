// The monitor: one web page, on loopback, that shows a live run or plays a recording.
// docs/monitor.md is its manual.
//
//   LRD_ASSIGN_OR_RETURN(const auto monitor, Monitor::Watch(where, "air-defence", /*port=*/0));
//   absl::FPrintF(stderr, "lrd: watch it at %s\n", monitor->url());

#ifndef LRD_CLI_MONITOR_MONITOR_H_
#define LRD_CLI_MONITOR_MONITOR_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/cluster.h"

namespace lrd::cli {

// Serves from threads of its own, so make it after any net::Signals. A `port` of 0 is any.
class Monitor {
 public:
  // Shows the task groups of the services, beginning with `federation`, which is an id or a name.
  // If that is empty, the services need not be there yet. The page keeps the last state of a run
  // once it, or its services, have gone.
  static absl::StatusOr<std::unique_ptr<Monitor>> Watch(const Whereabouts& where,
                                                        const std::string& federation,
                                                        uint16_t port);
  // Returns once the file is open. The page can play as much of it as has been read.
  static absl::StatusOr<std::unique_ptr<Monitor>> Play(const std::string& recording, uint16_t port);

  // Leaves the run, and stops serving.
  ~Monitor();

  // It has the token, so whoever knows it can watch and pace the runs.
  const std::string& url() const;

 private:
  struct Parts;

  explicit Monitor(std::unique_ptr<Parts> parts);

  const std::unique_ptr<Parts> parts_;
};

}  // namespace lrd::cli

#endif  // LRD_CLI_MONITOR_MONITOR_H_
