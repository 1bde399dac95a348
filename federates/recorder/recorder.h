#ifndef LRD_FEDERATES_RECORDER_RECORDER_H_
#define LRD_FEDERATES_RECORDER_RECORDER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "federates/recorder/writer.h"
#include "lrd/federate.h"
#include "proto/task_group.pb.h"

namespace lrd::recorder {

// The federate that takes down what all the others do. It runs on a thread of its own. If it cannot
// write, it is lost, and that fails the run.
class Recorder {
 public:
  static constexpr char kName[] = "lrd-recorder";

  // Gives it a seat, and has the others tell it their calls.
  static void AddTo(v1::Task& task);

  // `where` says which federation to join.
  static absl::StatusOr<std::unique_ptr<Recorder>> Start(Options where,
                                                         std::unique_ptr<Writer> writer);

  // Call this once the run has ended, and the others have gone. Returns the number of events.
  // Unless the run has failed, it is an error that any federate's last call is missing.
  absl::StatusOr<uint64_t> Finish(const v1::Group& ended);

 private:
  Recorder(const Options& options, std::unique_ptr<Writer> writer);
  void Run(const std::stop_token& stop);

  Federate federate_;
  const std::unique_ptr<Writer> writer_;
  absl::Status status_;  // Of writing.
  std::string trouble_;  // What ended its part in the run, if it was not Finish().
  std::jthread thread_;
};

}  // namespace lrd::recorder

#endif  // LRD_FEDERATES_RECORDER_RECORDER_H_
