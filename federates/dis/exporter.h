#ifndef LRD_FEDERATES_DIS_EXPORTER_H_
#define LRD_FEDERATES_DIS_EXPORTER_H_

// Gives the exercise the federation's objects and interactions.
//
// The bridge is not constrained, so that it can never overrun or hold up a run. Messages therefore
// come as they are sent, a lookahead early, and wait here until the clock has reached their time.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "federates/dis/flat_track.h"
#include "federates/dis/outbound.h"
#include "federates/dis/rpr.h"
#include "federates/dis/settings.h"
#include "lrd/federate.h"

namespace lrd::dis {

class Exporter {
 public:
  // Takes what is wrong with an object or an interaction that cannot be sent.
  using Complain = std::function<void(std::string_view)>;

  // Subscribes to the flat classes, and to those of RPR that the object model has. All three must
  // outlive it. Throws what the SDK throws.
  Exporter(Federate* federate, const Settings* settings, Outbound* outbound, Complain complain);
  Exporter(const Exporter&) = delete;

  // Passes on to the Outbound all that is for `now` or before, and halts what has stopped moving.
  void OnTick(const Moment& now);
  // Passes on all that is for `time` or before.
  void Release(Time time, const Moment& now);

 private:
  using Action = std::function<void(const Moment&)>;

  struct RprObject {
    std::string name;
    RprEntity entity;
  };
  struct FlatObject {
    std::string name;
    const FlatClass* mapping = nullptr;
    std::optional<double> east;
    std::optional<double> north;
    double up = 0;
    FlatTrack track;
  };

  void OnRprObject(const Message& message);
  void OnFlatObject(const FlatClass& mapping, const Message& message);
  void OnRemove(const Message& message);
  void OnInteraction(std::string_view class_name, const Message& message);
  void Show(ObjectId id, const FlatObject& object);
  void Show(ObjectId id, std::string_view name, const EntityState& state, Duration moved_at);

  Time TimeOf(const Message& message) const;
  void Hold(const Message& message, Action action);
  // Complains if `work` throws: one bad value must not end the bridge.
  void Try(std::string_view sender, const std::function<void()>& work) const;

  Federate& federate_;
  const Settings& settings_;
  Outbound& outbound_;
  const Complain complain_;
  std::multimap<Time, std::pair<std::string, Action>> held_;  // With the sender.
  std::map<ObjectId, RprObject> rpr_objects_;
  std::map<ObjectId, FlatObject> flat_objects_;
};

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_EXPORTER_H_
