#ifndef LRD_FEDERATES_RECORDER_WRITER_H_
#define LRD_FEDERATES_RECORDER_WRITER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "federates/sdk/call.h"
#include "model/fom_file.h"
#include "net/descriptor.h"
#include "net/sqlite.h"
#include "proto/task_group.pb.h"

namespace lrd::recorder {

// Fails if the path is taken, unless it is by a recording that has ended, and `overwrite` is set.
absl::Status CheckNewPath(const std::string& path, bool overwrite);

// Writes one recording. What has been committed survives a crash.
class Writer {
 public:
  static absl::StatusOr<std::unique_ptr<Writer>> Create(
      const std::string& path, bool overwrite, const v1::Task& task,
      const std::vector<model::FomModule>& modules);

  // A federate's calls come in their order, starting with kJoin.
  absl::Status Add(std::string_view federate, const sdk::Call& call);
  // It is placed at `promised`, up to which the others had been told that no more would come; or at
  // the federate's last call, if that is later.
  absl::Status AddLoss(std::string_view federate, Duration promised);
  absl::Status Commit();
  // Commits, and folds SQLite's log into the file.
  absl::Status Close();

  uint64_t events() const { return events_; }
  // Whether every federate has resigned or been lost.
  bool is_whole() const;

 private:
  struct Federate {
    int64_t next_id = 0;
    model::Tag latest;
    bool gone = false;
  };

  Writer(net::Descriptor claim, net::Database database)
      : claim_(std::move(claim)), database_(std::move(database)) {}

  absl::Status SetUp(const v1::Task& task, const std::vector<model::FomModule>& modules);
  absl::Status AddFederate(std::string_view name, uint64_t incarnation);
  absl::StatusOr<int64_t> IdOfClass(std::string_view name);

  // Locked. It outlives the database, since closing it would drop SQLite's own locks.
  net::Descriptor claim_;
  net::Database database_;
  net::Statement insert_;
  absl::flat_hash_map<std::string, Federate> federates_;
  int64_t incarnations_ = 0;
  absl::flat_hash_map<std::string, int64_t> classes_ = {{"", 0}};
  uint64_t events_ = 0;
  uint64_t commits_ = 0;
};

}  // namespace lrd::recorder

#endif  // LRD_FEDERATES_RECORDER_WRITER_H_
