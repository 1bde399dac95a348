#ifndef LRD_SERVICES_NODE_SUPERVISOR_H_
#define LRD_SERVICES_NODE_SUPERVISOR_H_

#include <sys/types.h>

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "net/descriptor.h"
#include "services/node/command.h"

namespace lrd::services {

// Starts processes, relays their output line by line, and notices when they end or are stopped.
//
// It leaves none behind. They share a process group with a guardian, which kills the group as soon
// as this process has gone, however that came about. Use it from one long-lived thread.
class Supervisor {
 public:
  struct Process {
    std::string name;
    uint32_t incarnation = 0;

    friend auto operator<=>(const Process&, const Process&) = default;
  };
  struct Listener {
    std::function<void(const Process&, std::string_view line)> on_line;
    // `failure` says how it ended, and is empty for exit status 0.
    std::function<void(const Process&, const std::string& failure)> on_exit;
    // By a signal or in a debugger.
    std::function<void(const Process&, bool suspended)> on_suspension;
  };

  static absl::StatusOr<std::unique_ptr<Supervisor>> Create(Listener listener);
  ~Supervisor();

  absl::Status Start(const Process& process, const Command& command);
  void Signal(const std::function<bool(const Process&)>& chosen, int signal);
  bool AnyRunning(const std::function<bool(const Process&)>& chosen) const;
  std::vector<std::pair<Process, pid_t>> Running() const;

  // Call when one of descriptors() is readable.
  void Poll();
  std::vector<int> descriptors() const;
  // Call a few times a second.
  void LookForSuspensions();

 private:
  struct Child {
    Process process;
    pid_t pid = 0;           // 0 once it has ended.
    net::Descriptor ending;  // Readable once it has.
    net::Descriptor output;
    std::string partial_line;
    bool seen_stopped = false;
    bool suspended = false;
  };

  Supervisor(Listener listener, pid_t guardian, net::Descriptor lifeline);
  void ReadOutput(Child& child, bool last);

  Listener listener_;
  pid_t guardian_;
  net::Descriptor lifeline_;  // The guardian waits for this to close.
  std::list<Child> children_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_NODE_SUPERVISOR_H_
