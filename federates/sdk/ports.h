#ifndef LRD_FEDERATES_SDK_PORTS_H_
#define LRD_FEDERATES_SDK_PORTS_H_

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "federates/sdk/core/engine.h"
#include "federates/sdk/neighbourhood.h"
#include "federates/sdk/socket_link.h"
#include "net/waker.h"

namespace lrd::sdk {

// Where an engine's input arrives: its sockets and its shared memory. Reads them with as few system
// calls as it can, and lets threads sleep until there is more. Needs the driver's lock, unless
// noted.
class Ports {
 public:
  using Lock = std::unique_lock<std::mutex>;

  Ports(core::Engine* engine, SocketLink link, net::Waker caller)
      : engine_(*engine), link_(std::move(link)), caller_waker_(std::move(caller)) {}

  SocketLink& link() { return link_; }
  // Before the engine begins. Without it, all data goes by datagram.
  absl::StatusOr<multicast::Segment> ShareMemory(const std::string& join_id);
  // Once the engine has begun. Passes the view on to it.
  void OnView(const v1::View& view, const v1::JoinResponse& ticket);

  // Gives the engine some of what has arrived, and returns whether there was any. Unless
  // `thorough`, it mostly passes over the sockets that are unlikely to have anything.
  bool Read(Instant now, bool thorough);

  // Gives up the lock until `waker` wakes, the time comes, or, if `listen`, anything arrives.
  void Sleep(Lock& lock, const net::Waker& waker, Instant until, bool listen);
  // These two are for the model's thread, which gets the lock back. The first listens, and returns
  // whether it did so on the sockets. The second lets input gather, unless some is left to read.
  bool SleepInCall(Lock& lock, Instant until, const std::atomic<bool>& cancelled);
  void Nap(Lock& lock, Instant until);
  // Ends either. Needs no lock, and is safe in a signal handler.
  void WakeCaller();

 private:
  bool ReadSockets(Instant now, bool thorough);

  core::Engine& engine_;
  SocketLink link_;
  const net::Waker caller_waker_;
  std::optional<Neighbourhood> neighbourhood_;
  std::atomic<const multicast::Segment*> segment_ = nullptr;
  unsigned reads_ = 0;
  bool sockets_were_busy_ = false;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_PORTS_H_
