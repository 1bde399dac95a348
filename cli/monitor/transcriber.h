#ifndef LRD_CLI_MONITOR_TRANSCRIBER_H_
#define LRD_CLI_MONITOR_TRANSCRIBER_H_

#include <set>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "cli/monitor/tape.h"
#include "federates/recorder/recording.h"

namespace lrd::monitor {

// Puts a recording's events on a tape as a subscriber to everything would have got them. The
// recording has only the federates' own calls, so this works out which objects go with a federate.
class Transcriber {
 public:
  // `tape` must outlive it.
  Transcriber(const v1::Task& task, Tape* tape);

  // `time` stands in for the event's own, and never goes back.
  absl::Status OnEvent(const recorder::Event& event, Time time);

 private:
  struct Held {
    std::string holder;
    std::string class_name;
    bool offered = false;
  };

  absl::Status OnMessage(Message message);
  absl::Status OnDeparture(std::string_view name, Time time);

  Tape& tape_;
  std::set<std::string, std::less<>> bequeathing_;
  bool restored_ = false;
  absl::flat_hash_map<ObjectId, Held> objects_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_TRANSCRIBER_H_
