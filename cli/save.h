// Getting checkpoints from a running federation into files.

#ifndef LRD_CLI_SAVE_H_
#define LRD_CLI_SAVE_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "net/signals.h"
#include "net/time.h"
#include "proto/task_group.pb.h"

namespace lrd::rpc {
class Client;
}

namespace lrd::cli {

// `lrd save`. With no `path`, the file is named after the task, here.
absl::Status SaveNow(rpc::Client& client, const std::string& federation, std::optional<Duration> at,
                     std::string path, bool json, net::Signals& signals);

// Keeps a run's newest checkpoint in one file.
class CheckpointKeeper {
 public:
  CheckpointKeeper(rpc::Client* client, std::string path)
      : client_(*client), path_(std::move(path)) {}

  // Call with each state of the group. Returns what to tell the user, if anything.
  std::string OnGroup(const v1::Group& group);
  // Of the one in the file.
  std::optional<Duration> time() const { return time_; }

 private:
  rpc::Client& client_;
  const std::string path_;
  uint64_t written_ = 0;
  uint64_t failed_ = 0;
  std::optional<Duration> time_;
};

}  // namespace lrd::cli

#endif  // LRD_CLI_SAVE_H_
