#ifndef LRD_OPTIONS_H_
#define LRD_OPTIONS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "lrd/time.h"

namespace lrd {

struct Options {
  // ---- Time.

  // What Step() advances by. A federate that only calls AdvanceTo() or NextEvent() needs none.
  StepSize step;
  // How far ahead of its own time this federate's messages land. By default one step, so that what
  // it sends at one step is seen at the next. Zero is allowed: messages then land a microstep on.
  std::optional<Time> lookahead;
  // Whether its messages carry a time, and hold back the constrained federates.
  bool regulating = true;
  // Whether it waits for the regulating federates, and gets their messages in timestamp order.
  bool constrained = true;
  // Only listens, and can neither slow nor fail the run. The federation file can say so too.
  bool observer = false;

  // ---- Where to join. `lrd run` sets these through the environment variables named.

  std::string name;        // LRD_NAME. By default, the program's name.
  std::string federation;  // LRD_FEDERATION. By default, the only one that is running.
  std::string services;    // LRD_SERVICES: HOST[:PORT] of any service. By default they are sought
                           // on the interface, if one is named, and otherwise on this host.
  std::string interface;   // LRD_INTERFACE: a name or an address. By default, loopback.
  std::string credential;  // LRD_CREDENTIAL. By default, ~/.config/lrd/credential.
  // How long the constructor tries to reach the services.
  Time connect_timeout = std::chrono::seconds(10);

  // ---- Diagnostics and limits.

  // A call that has been blocked for this long logs whom it is waiting for, and again each time
  // that the wait has doubled.
  Time warn_after = std::chrono::seconds(3);
  // Takes each line of the log, on the caller's thread. By default, they go to standard error.
  std::function<void(const std::string&)> log;
  // Asked several times a second while a call is blocked, on the caller's thread. If it returns
  // true, the call throws kCancelled. It must not throw.
  std::function<bool()> interrupted;
  // The most that may be kept in each direction for one step. More fails the run.
  std::size_t max_step_bytes = std::size_t{1} << 30;
  // More microsteps than this at one instant are taken for an endless loop, and fail the run.
  std::uint32_t max_microsteps = 100000;
};

}  // namespace lrd

#endif  // LRD_OPTIONS_H_
