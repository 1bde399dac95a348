#ifndef LRD_CLI_MONITOR_PLAYBACK_H_
#define LRD_CLI_MONITOR_PLAYBACK_H_

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "cli/monitor/source.h"
#include "cli/monitor/tape.h"
#include "federates/recorder/recording.h"

namespace lrd::monitor {

// A recording, at whatever time a page asks for. Playing, pausing and the rate are the page's own
// affair. It reads the recording once, in the background.
class Playback final : public Source {
 public:
  static absl::StatusOr<std::unique_ptr<Playback>> Open(const std::string& path);

  // Its `run` has `begin_ns`, `end_ns`, `loading`, and `activity` over the whole time.
  cli::Json Describe(const Focus& focus) override;
  void Look(const Focus& focus, absl::FunctionRef<void(const Scene&)> look) override;
  absl::Status ChangePace(const Focus& focus, const PaceChange& change) override;

 private:
  // What has been read so far.
  struct Outline {
    struct Bucket {
      uint64_t messages = 0;
      uint64_t bytes = 0;
      uint64_t engagements = 0;
    };

    // The buckets widen as the times grow.
    Bucket& BucketAt(Time time);

    bool loading = true;
    std::string trouble;
    Time begin{0};
    Time end{0};
    bool has_stepped = false;
    Time bucket_width{1};
    std::array<Bucket, 256> buckets;
    std::map<std::string, Time> lost;  // By name, when it last was.
  };

  Playback(std::unique_ptr<recorder::Recording> recording, std::unique_ptr<Tape> tape);

  absl::Status Load(const std::stop_token& stop, Outline& outline);
  cli::Json DescribeFederates(const Scene& scene, const Outline& outline) const;
  Outline outline();

  const std::unique_ptr<recorder::Recording> recording_;  // Only the loader reads its events.
  const std::unique_ptr<Tape> tape_;

  std::mutex mutex_;
  Outline outline_;

  std::jthread loader_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_PLAYBACK_H_
