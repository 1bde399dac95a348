#ifndef LRD_CLI_FOLLOWER_H_
#define LRD_CLI_FOLLOWER_H_

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "cli/save.h"
#include "proto/task_group.pb.h"
#include "proto/time.pb.h"

namespace lrd::rpc {
class Client;
}

namespace lrd::cli {

// Gathers the news of one task group, on threads of its own, since the services may be away. Shut
// the client down before destroying it.
class Follower {
 public:
  struct News {
    std::optional<v1::Group> group;
    std::optional<v1::TimeStatus> time;
    std::vector<v1::Line> lines;  // From the nodes.
    std::string trouble;          // With `time`: why it has not been brought up to date of late.
  };

  // `wake` is called when there is news. It keeps the newest checkpoint in `checkpoint`, if that is
  // set.
  Follower(rpc::Client* client, const v1::Group& group, bool owner, const std::string& checkpoint,
           std::function<void()> wake);

  News TakeNews();
  // Gets all the output that there is so far, for the next TakeNews().
  void ReadOutput();
  // Likewise writes the newest checkpoint. Returns the time of the one in the file.
  std::optional<Duration> KeepCheckpoint();

 private:
  void WatchGroup(v1::Group last, bool owner);
  void WatchTime();

  rpc::Client& client_;
  const std::string id_;
  const bool has_nodes_;
  const std::function<void()> wake_;
  std::mutex output_mutex_;
  v1::OutputRequest cursor_;
  std::mutex keeper_mutex_;
  std::optional<CheckpointKeeper> keeper_;
  std::mutex mutex_;
  v1::Group newest_;  // Only with a keeper.
  News news_;
  std::vector<std::jthread> threads_;
};

}  // namespace lrd::cli

#endif  // LRD_CLI_FOLLOWER_H_
