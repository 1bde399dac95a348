#ifndef LRD_CLI_DIS_H_
#define LRD_CLI_DIS_H_

// `lrd dis`: the federate that bridges a DIS exercise.

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "cli/cluster.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace lrd::cli {

struct DisOptions {
  std::string file;  // Of settings; empty for the defaults.
  std::string name;
  // These take the place of the file's.
  std::optional<std::string> interface;
  std::optional<std::string> address;
  std::optional<std::string> direction;
  std::optional<int> port;
  std::optional<int> version;
  std::optional<int> exercise;
  std::optional<int> site;
  std::optional<int> application;
  bool obey_freeze = false;
};

// `options` must outlive the parsing of `command`.
void AddDisFlags(CLI::App& command, DisOptions& options);

// Bridges until the run ends or a signal comes. `federation` is an id or a name, or empty for the
// one that started this process, or else the only one running. Call it before any thread starts.
absl::Status RunDis(const DisOptions& options, const Whereabouts& where,
                    const std::string& federation);

}  // namespace lrd::cli

#endif  // LRD_CLI_DIS_H_
