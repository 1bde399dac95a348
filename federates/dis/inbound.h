#ifndef LRD_FEDERATES_DIS_INBOUND_H_
#define LRD_FEDERATES_DIS_INBOUND_H_

// Decides which of the exercise's PDUs reach the federation, and when its entities have gone.
// Anybody on the network can send them, so all that they can cause is bounded.

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "federates/dis/outbound.h"
#include "federates/dis/pdu.h"
#include "federates/dis/settings.h"
#include "net/time.h"

namespace lrd::dis {

// Why a PDU was not taken in.
enum class Skip : uint8_t {
  kUnsupported,
  kMalformed,
  kOtherExercise,
  kEcho,
  kStale,
  kOverRate,
  kOverEntities
};
inline constexpr std::array kSkipNames = {"unsupported", "malformed", "other_exercise", "echoes",
                                          "stale",       "over_rate", "over_entities"};

class Inbound {
 public:
  class Delegate {
   public:
    virtual ~Delegate() = default;
    // `before` is what it was last told of the entity, or null for a new one.
    virtual void OnEntity(const EntityState& entity, const EntityState* before) = 0;
    virtual void OnEntityGone(const Id& id) = 0;
    // Any PDU but an Entity State.
    virtual void OnEvent(const Body& event) = 0;
    // Only for the first of each kind.
    virtual void OnSkip(Skip skip, std::string_view cause) = 0;
  };

  // All three must outlive it. `outbound` knows what an echo looks like.
  Inbound(const Settings* settings, const Outbound* outbound, Delegate* delegate)
      : settings_(*settings), outbound_(*outbound), delegate_(*delegate) {}

  // `rate` is the run's. Velocities are given to the delegate per logical second.
  void OnDatagram(std::string_view datagram, Instant now, double rate);
  // Times entities out, and extrapolates them if it is to.
  void OnTick(Instant now);

  uint64_t taken() const { return taken_; }
  uint64_t skipped(Skip skip) const { return skipped_[static_cast<int>(skip)]; }

 private:
  struct Entity {
    EntityState told;
    Motion motion;  // As it was heard.
    double rate = 1;
    uint32_t timestamp = 0;
    Instant heard_at;
    Instant told_at;
  };

  bool Spend(Instant now);
  void OnEntityState(EntityState state, uint32_t timestamp, Instant now, double rate);
  void Count(Skip skip, std::string_view cause);

  const Settings& settings_;
  const Outbound& outbound_;
  Delegate& delegate_;
  std::map<Id, Entity> entities_;
  // When the PDUs so far would have been through, at the highest rate allowed.
  Instant busy_until_;
  uint64_t taken_ = 0;
  std::array<uint64_t, kSkipNames.size()> skipped_{};
};

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_INBOUND_H_
