#ifndef LRD_FEDERATES_DIS_OUTBOUND_H_
#define LRD_FEDERATES_DIS_OUTBOUND_H_

// Decides what the exercise is told of the federation's objects and interactions, and when.
//
// Receivers extrapolate an entity's last PDU by their own clocks. So does this class, and it sends
// another when that has strayed from the object, when anything else changes, or at a heartbeat.

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "federates/dis/pdu.h"
#include "federates/dis/settings.h"
#include "net/time.h"

namespace lrd::dis {

// The present, by the wall clock and in the run.
struct Moment {
  Instant wall;
  Duration time{0};
  double rate = 1;
  bool paused = false;
  Duration utc{0};  // Since 1970.
};

class Outbound {
 public:
  static constexpr Duration kTick = std::chrono::milliseconds(10);

  // `settings` must outlive it.
  explicit Outbound(const Settings* settings) : settings_(*settings) {}

  // An object is as `state` says, and its motion is that of logical time `moved_at`. It keeps the
  // id that it first had, or is given one if that is none or taken. Fails if none is left.
  absl::Status Set(uint64_t object, std::string_view name, EntityState state, Duration moved_at);
  void Remove(uint64_t object, const Moment& now);
  void RemoveAll(const Moment& now);

  // These give an event the bridge's own address, by which its echo is known.
  //
  // The same `issuer` and `count` get the same id; with neither, it is a new one.
  Id EventId(const std::string& issuer, uint16_t count);
  // Passes over a Start/Resume or Stop/Freeze that has just been sent, or else two bridges could
  // hand it round for ever.
  void Send(Body event, Instant now);

  // The PDUs that are due; call it once a tick. Of more entities than a tick's share of
  // max_pdus_per_second, the rest wait their turn, so that receivers do not drown in a burst.
  std::vector<Body> Take(const Moment& now);

  // An object is still known to these for one time-out after its removal.
  bool IsEcho(const Body& body) const;
  std::optional<Id> IdOf(std::string_view name) const;
  std::optional<std::string> NameOf(const Id& id) const;

 private:
  struct Entity {
    std::string name;
    EntityState state;
    Duration moved_at{0};
    std::optional<EntityState> sent;
    Instant sent_at;
    Instant check_at;
    std::optional<Instant> removed_at;
  };

  std::optional<Id> FreeId();
  void Forget(std::map<Id, Entity>::iterator entry);
  void MaybeSend(Entity& entity, const Moment& now, std::vector<Body>& bodies) const;
  static EntityState StateAt(const Entity& entity, const Moment& now);
  bool IsNews(const Entity& entity, const EntityState& state, Instant now) const;

  const Settings& settings_;
  std::map<Id, Entity> entities_;
  std::map<uint64_t, Id> by_object_;  // Without the removed ones.
  std::map<std::string, Id, std::less<>> by_name_;
  uint16_t last_entity_ = 0;
  Id last_checked_;

  using EventKey = std::pair<std::string, uint16_t>;
  std::map<EventKey, uint16_t> events_;
  std::deque<EventKey> event_order_;
  uint16_t last_event_ = 0;

  std::map<std::string, Instant> recent_requests_;  // By their bytes.
  std::vector<Body> due_;
};

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_OUTBOUND_H_
