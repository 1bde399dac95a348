#ifndef LRD_CLI_MONITOR_SCENE_H_
#define LRD_CLI_MONITOR_SCENE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/monitor/engagements.h"
#include "cli/monitor/population.h"
#include "lrd/message.h"

namespace lrd::monitor {

// What a run looks like at one time. It depends only on the calls that it has been given, whether
// they come from a subscriber or from a recording, so a copy serves as a keyframe.
class Scene {
 public:
  // Further attributes of a class are not kept.
  static constexpr size_t kMostColumns = 256;

  struct Class {
    std::string name;
    uint64_t interactions = 0;
    std::vector<std::string> columns;  // The names of its attributes, as they have appeared.
    std::shared_ptr<const void> schema;
  };
  struct Sender {
    std::string name;
    uint64_t messages = 0;
    uint64_t bytes = 0;  // Of their values.
    Time time{0};        // Of the last.
  };

  // Never throws, whatever the message holds.
  void OnMessage(const Message& message);
  void OnDeparture(const Departure& departure);
  // Time also advances with the timestamped messages, and never goes back.
  void AdvanceTo(Time time);

  // A federate's objects linger for two steps after it has gone, so that the end of a run, when all
  // resign, leaves a picture.
  bool IsShown(const Object& object) const;
  // Where it is now, or where it was when it was removed.
  std::optional<Location> Locate(const Object& object) const;

  Time time() const { return time_; }
  // The usual time between an object's moves; zero until one has moved.
  Time step() const { return step_; }
  const std::vector<Class>& classes() const { return classes_; }
  const std::vector<Sender>& senders() const { return senders_; }
  const Population& population() const { return population_; }
  const Engagements& engagements() const { return engagements_; }

  // Roughly, the memory that a copy takes.
  size_t EstimateSize() const;

 private:
  using Index = absl::flat_hash_map<std::string, uint32_t>;

  void Update(const Message& message, std::span<const Value> values, Time time, Object& object);
  void Move(const Message& message, std::span<const Value> values, Time time, Object& object);

  Time time_{0};
  Time step_{0};
  std::vector<Class> classes_;
  std::vector<Sender> senders_;
  Index class_index_;
  Index sender_index_;
  Population population_;
  Engagements engagements_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_SCENE_H_
