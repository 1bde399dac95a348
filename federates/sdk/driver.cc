#include "federates/sdk/driver.h"

#include <sched.h>

#include <algorithm>
#include <chrono>

#include "absl/cleanup/cleanup.h"
#include "net/status.h"

namespace lrd::sdk {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""us;

// Sends in receive order that are closer together than this are a burst, and are packed.
constexpr Duration kBurstGap = 20us;
constexpr Duration kBurstFlushDelay = 500us;
// How often the background thread looks whether it is needed. Each look disturbs the order in which
// the federates take their turns, so it looks less and less while it is not.
constexpr Duration kBackgroundTick = 10ms;
constexpr Duration kLongestBackgroundTick = 80ms;

constexpr int kManyPeers = 64;

constexpr auto kRelaxed = std::memory_order_relaxed;

}  // namespace

absl::StatusOr<std::unique_ptr<Driver>> Driver::Create(core::Config config,
                                                       const net::Interface& interface,
                                                       clock::Discipline::Kind discipline) {
  LRD_ASSIGN_OR_RETURN(auto clock,
                       clock::CompoundedClock::Open(interface, {.discipline = discipline}));
  LRD_ASSIGN_OR_RETURN(net::UdpSocket socket, net::UdpSocket::Open(interface));
  LRD_ASSIGN_OR_RETURN(net::Waker caller, net::Waker::Create());
  LRD_ASSIGN_OR_RETURN(net::Waker background, net::Waker::Create());
  return std::unique_ptr<Driver>(new Driver(std::move(config), {interface, std::move(socket)},
                                            std::move(clock), std::move(caller),
                                            std::move(background)));
}

Driver::Driver(core::Config config, SocketLink link, std::unique_ptr<clock::CompoundedClock> clock,
               net::Waker caller, net::Waker background)
    : clock_(std::move(clock)),
      engine_(std::move(config)),
      ports_(&engine_, std::move(link), std::move(caller)),
      background_waker_(std::move(background)),
      background_([this](const std::stop_token& stop) { RunBackground(stop); }) {}

Driver::~Driver() {
  background_.request_stop();
  background_waker_.Wake();
}

bool Driver::Pump(Instant now, bool thorough) {
  if (!engine_.begun()) return false;
  const bool arrived = ports_.Read(now, thorough);
  if (arrived || thorough || now >= engine_.next_time()) Update(now);
  return arrived;
}

void Driver::GiveClock() {
  if (!engine_.begun()) return;
  const clock::Reading reading = clock_->Read();
  engine_.OnClock(reading, Now());
  const bool stamps = engine_.pacer().pace().rate() != 0 && engine_.pacer().has_clock();
  engine_.outbox().set_clock_time(stamps ? reading.time : Duration(0));
}

void Driver::Update(Instant now) {
  ReadClock();
  engine_.Update(now);
  if (!link().status().ok()) engine_.Fail(link().status());
  if (waiting_aside_ > 0) updated_.notify_all();
}

void Driver::OnSent(bool timestamped) {
  if (!engine_.time().started()) return;
  if (engine_.HasFullTrain()) {
    attended_.store(true, kRelaxed);
    Pump();
    return;
  }
  if (timestamped || flush_owed_.load(kRelaxed)) return;
  if (const Instant now = Now(); now - last_prompt_send_ > kBurstGap) {
    Update(now);
    last_prompt_send_ = Now();
  } else {
    flush_owed_.store(true, kRelaxed);
    background_waker_.Wake();
  }
}

void Driver::OnRequest() {
  if (engine_.parts().config.constrained || engine_.pacer().is_active()) return Update();
  engine_.Advance(Now());
  return engine_.time().pending() ? Update() : OnSent(/*timestamped=*/false);
}

absl::Status Driver::Wait(Lock& lock, absl::FunctionRef<bool()> done, Instant deadline) {
  waiting_.store(true, kRelaxed);
  const absl::Cleanup leave = [&] {
    waiting_.store(false, kRelaxed);
    attended_.store(true, kRelaxed);
    last_prompt_send_ = {};  // The next send may be an answer that somebody is waiting for.
  };
  Instant now = Now();
  policy_.OnProgress(now);
  spin_.OnWait();
  for (bool slept = false;;) {
    if (!engine_.failure().ok()) return engine_.failure();
    if (done()) return absl::OkStatus();
    if (TakeCancel()) {
      return absl::CancelledError("the call was cancelled");
    }
    const uint64_t bytes_before = engine_.bytes_read();
    const bool arrived = Pump(now, /*thorough=*/std::exchange(slept, false) || now >= deadline);
    if (engine_.bytes_read() != bytes_before || (arrived && engine_.IsBacklogged())) {
      policy_.OnProgress(now);
    }
    if (!engine_.failure().ok()) return engine_.failure();
    if (done()) return absl::OkStatus();
    if (now >= deadline) return absl::DeadlineExceededError("timed out");

    slept = Pause(lock, now, deadline);
  }
}

bool Driver::Pause(Lock& lock, Instant& now, Instant deadline) {
  const int peers = engine_.parts().peers.size();
  if (peers > kManyPeers && (!engine_.time().started() || engine_.parts().resigned)) {
    // Greetings and goodbyes come from everybody, and are far cheaper to take in batches.
    ports_.Nap(lock, std::min(deadline, now + peers * 1ms));
    now = Now();
    return true;
  }
  if (spin_.ShouldSpin(now)) {
    now = Now();
    return false;
  }
  // A paced run mostly waits for its clock, and a sleeper is woken more punctually. Before the
  // start, peers that are setting themselves up would pass for other work that keeps the core.
  if (policy_.ShouldYield(now) && engine_.pacer().pace().rate() == 0 && engine_.time().started()) {
    lock.unlock();
    sched_yield();
    lock.lock();
    const Instant before = std::exchange(now, Now());
    policy_.OnYielded(before, now, peers);
    return false;
  }
  const bool on_sockets =
      ports_.SleepInCall(lock, std::min(deadline, engine_.next_time()), cancelled_);
  now = Now();
  return on_sockets;
}

void Driver::Notify() {
  Update(Now());
  if (waiting_.load(kRelaxed)) ports_.WakeCaller();
}

void Driver::WaitAside(Lock& lock, absl::FunctionRef<bool()> done) {
  ++waiting_aside_;
  updated_.wait(lock, done);
  --waiting_aside_;
}

void Driver::Cancel() {
  cancelled_ = true;
  ports_.WakeCaller();
}

void Driver::RunBackground(const std::stop_token& stop) {
  Instant alone_since = Now();
  for (Duration tick = kBackgroundTick; !stop.stop_requested();) {
    const bool flush = flush_owed_.load(kRelaxed);
    if (flush) {
      std::this_thread::sleep_for(kBurstFlushDelay);
      alone_since = Now();
    } else if (attended_.exchange(false, kRelaxed) || waiting_.load(kRelaxed)) {
      background_waker_.Sleep(Now() + tick);
      tick = std::min(2 * tick, kLongestBackgroundTick);
      alone_since = Now();
      continue;
    }
    tick = kBackgroundTick;
    Lock lock(mutex_);
    flush_owed_.store(false, kRelaxed);
    Pump();
    if (waiting_.load(kRelaxed)) ports_.WakeCaller();  // We may have taken what it waits for.
    // The model's thread may set an earlier timer without telling us, hence the tick.
    const Duration look =
        std::clamp((Now() - alone_since) / 8, kBackgroundTick, kLongestBackgroundTick);
    ports_.Sleep(lock, background_waker_, std::min(engine_.next_time(), Now() + look),
                 /*listen=*/!flush && !waiting_.load(kRelaxed));
  }
}

}  // namespace lrd::sdk
