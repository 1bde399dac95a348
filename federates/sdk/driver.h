#ifndef LRD_FEDERATES_SDK_DRIVER_H_
#define LRD_FEDERATES_SDK_DRIVER_H_

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "clock/compounded_clock.h"
#include "federates/sdk/core/engine.h"
#include "federates/sdk/ports.h"
#include "federates/sdk/wait_policy.h"
#include "net/waker.h"

namespace lrd::sdk {

// Runs an engine on real sockets and shared memory.
//
// The model's own thread does the work while it is inside a call, so a step needs no hand-off.
// While the model computes, a background thread takes over acknowledgements, repairs and liveness.
// One lock guards the engine and the ports.
class Driver {
 public:
  using Lock = std::unique_lock<std::mutex>;

  static absl::StatusOr<std::unique_ptr<Driver>> Create(core::Config config,
                                                        const net::Interface& interface,
                                                        clock::Discipline::Kind discipline = {});
  ~Driver();

  Lock Acquire() { return Lock(mutex_); }
  core::Engine& engine() { return engine_; }
  Ports& ports() { return ports_; }
  SocketLink& link() { return ports_.link(); }
  // Needs no lock.
  clock::CompoundedClock& clock() { return *clock_; }
  // With the lock held: brings a paced engine up to date with the clock.
  void ReadClock() {
    if (engine_.pacer().is_active()) [[unlikely]] {
      GiveClock();
    }
  }

  // ---- For the model's thread, with the lock held.

  // Lets the engine act on what was just asked of it.
  void Update() { Update(Now()); }
  // Also takes in what has arrived.
  void Pump() { Pump(Now(), /*thorough=*/true); }

  // Sends a message that was just written, now or soon. One in receive order leaves at once unless
  // it is part of a burst; a timestamped one waits for the promise, or for a full train.
  void OnSent(bool timestamped);

  // Acts on a request to advance. A federate that waits for nobody packs a burst of steps too.
  void OnRequest();
  // Pumps until `done`. Fails with DEADLINE_EXCEEDED, CANCELLED, or the engine's failure.
  absl::Status Wait(Lock& lock, absl::FunctionRef<bool()> done, Instant deadline);
  // Whether Cancel() has been called since this last was.
  bool TakeCancel() {
    return cancelled_.load(std::memory_order_relaxed) && cancelled_.exchange(false);
  }

  // ---- For other threads.

  // Call with the lock held, after changing anything that a waiter may be waiting for.
  void Notify();
  // Waits, without pumping, until `done`. It is tested after every update.
  void WaitAside(Lock& lock, absl::FunctionRef<bool()> done);
  // Needs no lock, and is safe in a signal handler.
  void Cancel();

 private:
  Driver(core::Config config, SocketLink link, std::unique_ptr<clock::CompoundedClock> clock,
         net::Waker caller, net::Waker background);
  void GiveClock();

  // Returns whether anything arrived.
  bool Pump(Instant now, bool thorough);
  void Update(Instant now);
  // Yields or sleeps between two pumps, and updates `now`. Returns whether to read every socket
  // next.
  bool Pause(Lock& lock, Instant& now, Instant deadline);
  void RunBackground(const std::stop_token& stop);

  std::mutex mutex_;
  const std::unique_ptr<clock::CompoundedClock> clock_;
  core::Engine engine_;
  Ports ports_;
  const net::Waker background_waker_;

  std::condition_variable updated_;
  int waiting_aside_ = 0;
  Instant last_prompt_send_;
  WaitPolicy policy_;
  SpinPolicy spin_;

  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> waiting_ = false;     // The model's thread is in Wait().
  std::atomic<bool> attended_ = false;    // It has pumped since the background thread last looked.
  std::atomic<bool> flush_owed_ = false;  // The background thread is to send what is waiting.
  std::jthread background_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_DRIVER_H_
