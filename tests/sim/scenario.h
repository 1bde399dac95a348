// Everything that is chosen about a simulated run before it starts.

#ifndef LRD_TESTS_SIM_SCENARIO_H_
#define LRD_TESTS_SIM_SCENARIO_H_

#include <bitset>
#include <string>
#include <vector>

#include "net/time.h"
#include "proto/common.pb.h"

namespace lrd::sim {

// The classes are numbered. Only the last is sent in receive order.
inline constexpr int kClasses = 5;
inline constexpr int kReceiveOrderClass = kClasses - 1;
using Classes = std::bitset<kClasses>;

inline constexpr Duration kSilenceTimeout = std::chrono::milliseconds(500);
inline constexpr size_t kInboxAllowance = 8 << 10;

// One federate. Each has a host of its own, numbered by its place in the roster.
struct Role {
  std::string name;
  bool regulating = true;
  bool constrained = true;
  bool observer = false;
  v1::LossPolicy on_loss = v1::LOSS_POLICY_FAIL;
  bool bequeaths = false;
  bool late = false;
  int memory = 0;      // Roles with the same number share memory, unless it is 0.
  Duration launch{0};  // When its process starts.

  Classes publishes;
  Classes subscribes;
  bool wants_departures = false;
  bool changes_subscriptions = false;
  bool changes_lookahead = false;
  Duration lookahead{0};
  Duration step{0};         // Zero for one that asks for its next event.
  Duration until{0};        // It resigns when it has come this far.
  Duration computing{0};    // The most wall-clock time that it takes after a grant.
  int messages = 0;         // How many it may send.
  int largest_message = 0;  // In bytes.
};

struct Fault {
  enum class Kind {
    kKill,            // The launcher and the registry soon know.
    kPowerCut,        // The host just falls silent.
    kSuspend,         // In a debugger, which the launcher sees.
    kFreeze,          // Stopped, with nobody the wiser.
    kPartition,       // `hosts` neither hear nor reach the other hosts, or the services.
    kDeafen,          // `hosts` get no datagram from the others.
    kMute,            // The others get no datagram from `hosts`.
    kServiceRestart,  // `target` is a ControlPlane::Service.
    kPause,           // `lrd pause`, and later `lrd resume`.
    kRate,            // `lrd rate`, to `target` times the first rate.
    kSave,            // `lrd save`, at the logical time `target`.
  };

  Kind kind = Kind::kKill;
  int target = 0;
  std::bitset<32> hosts;
  Duration at{0};
  Duration length{0};
};

struct Weather {
  int loss_percent = 0;
  int duplicate_percent = 0;
  bool bursts = false;  // Now and then, a path loses everything for some milliseconds.
  Duration delay{0};    // The most; each datagram draws its own, so they overtake each other.
  Duration control_delay{0};
  bool multicast = true;
  size_t datagram_size = 1472;
  uint64_t no_multicast = 0;  // A bit for each host that hears none, once the run is so old:
  Duration no_multicast_from{0};
};

struct Scenario {
  // What the traders do, if there are any.
  enum class Trade { kNone, kRegions, kOwnership };

  static Scenario FromSeed(uint64_t seed);

  // Whether no fault is bad enough to cost a member that takes part.
  bool IsHarmless() const;
  // Whether the models' traces must be those of every other run of them.
  bool HasFixedRoster() const;
  std::string ToString() const;

  uint64_t model_seed = 0;
  uint64_t schedule_seed = 0;  // For the network, and all else that must not affect a trace.
  int large_federation = 16;
  double rate = 0;  // Of a paced run.
  Trade trade = Trade::kNone;
  Duration checkpoint_every{0};
  std::vector<Role> roles;
  std::vector<Fault> faults;
  Weather weather;
};

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_SCENARIO_H_
