#ifndef LRD_CLI_FLAGS_H_
#define LRD_CLI_FLAGS_H_

// The lrd command's subcommands and flags. docs/cli.md is their manual.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/bench.h"
#include "cli/cluster.h"
#include "cli/dis.h"
#include "cli/experiment/experiment.h"
#include "cli/recordings/export.h"
#include "cli/recordings/recorded_run.h"
#include "cli/recordings/replay.h"

namespace lrd::cli {

struct Flags {
  std::string command;  // Empty if the help or the version has been printed.
  bool json = false;
  Whereabouts where;
  std::string federation;
  std::optional<std::string> transport;
  std::optional<std::string> rate;
  std::string metrics;
  std::string checkpoint;  // The file to write.
  std::optional<std::string> save_at;
  std::vector<std::string> modules;  // Of an object model.

  struct Run {
    std::string file;
    std::optional<std::string> seed;
    std::optional<std::string> until;
    std::optional<std::string> time_limit;
    std::optional<std::string> checkpoint_every;
    std::string restore;
    std::vector<std::string> external;
    std::vector<std::string> parameters;
    bool trace = false;
    bool queue = false;
    bool detach = false;
    bool monitor = false;
  } run;
  ExperimentOptions experiment;
  BenchOptions bench;
  DisOptions dis;
  std::vector<std::string> recordings;  // To read.
  RecordOptions record;
  ReplayOptions replay;
  ExportOptions exporting;
  uint16_t monitor_port = 0;

  struct New {
    std::string language;
    std::string folder;
  } new_federation;

  struct Serve {
    std::vector<std::string> names;
    std::optional<uint16_t> port;
    std::string state;
    std::string store;
    std::optional<int> max_calls;
  } serve;

  struct Node {
    std::string catalogue;
    std::string name;
    std::optional<int> slots;
    std::vector<std::string> labels;
    std::string work;
  } node;
};

// Sets `json` even if it fails.
absl::Status ParseFlags(int argc, char** argv, Flags& flags);

}  // namespace lrd::cli

#endif  // LRD_CLI_FLAGS_H_
