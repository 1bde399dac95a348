#ifndef LRD_CLI_MONITOR_TAPE_H_
#define LRD_CLI_MONITOR_TAPE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cli/monitor/scene.h"
#include "lrd/message.h"
#include "net/descriptor.h"

namespace lrd::monitor {

// Messages in the order of their times, which gives the scene at any time, in bounded memory.
//
// They go to a temporary file, in blocks. After every so many blocks the scene is kept as a
// keyframe, and a seek plays on from the nearest. When the keyframes outgrow their budget, every
// other one is dropped. One thread may append while others look.
class Tape {
 public:
  struct Limits {
    size_t block_size = 128 << 10;
    size_t keyframe_bytes = 256 << 20;
  };

  // The file has no name, and is in $TMPDIR or else /var/tmp.
  static absl::StatusOr<std::unique_ptr<Tape>> Create(Limits limits);

  // The message's schema must outlive the tape. It can be seen once its block has been written.
  absl::Status Append(const Message& message);
  // The federate's objects have just been removed, because it has gone.
  absl::Status AppendDeparture(std::string_view name, Time time);
  absl::Status Flush();

  // The scene with all that is at or before `time`. Going forward a little is cheapest.
  absl::Status Look(Time time, absl::FunctionRef<void(const Scene&)> look);

  // The scene at the end so far. Only for the thread that appends.
  const Scene& newest() const { return newest_; }
  size_t keyframe_bytes() const;

 private:
  struct Keyframe {
    std::shared_ptr<const Scene> scene;
    uint64_t offset = 0;  // Of the block that comes next.
    size_t size = 0;
  };
  struct Cursor {
    Scene scene;
    uint64_t offset = 0;  // Of the block after `block`.
    std::string block;
    size_t played = 0;  // Bytes of `block`.
  };

  Tape(Limits limits, net::Descriptor file);

  absl::Status Write(const Message& message, bool departure);
  void AddKeyframe();
  absl::Status Play(Time time, uint64_t end);

  const Limits limits_;
  const net::Descriptor file_;

  // The appending thread's.
  Scene newest_;
  std::string block_;
  size_t spacing_ = 1;  // Blocks from one keyframe to the next.
  size_t unkept_ = 0;

  mutable std::mutex index_mutex_;
  uint64_t size_ = 0;
  std::vector<Keyframe> keyframes_;

  std::mutex cursor_mutex_;
  Cursor cursor_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_TAPE_H_
