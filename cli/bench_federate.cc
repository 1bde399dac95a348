#include "cli/bench_federate.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/bench_clock.h"
#include "lrd/federate.h"

namespace lrd::cli {
namespace {

using Clock = std::chrono::steady_clock;

// Steps or round trips before the timing starts.
constexpr uint64_t kWarmUp = 100;

double SecondsSince(Clock::time_point start) { return ToSeconds(Clock::now() - start); }

// Makes this federate's messages, and checks every byte of the others'.
class Traffic {
 public:
  explicit Traffic(const Federate& federate)
      : self_(federate.index()),
        seconds_(federate.Parameter<double>("seconds")),
        message_(federate.Parameter<size_t>("bytes"), '\0'),
        received_(federate.count()) {
    for (size_t i = 0; i < message_.size(); ++i) message_[i] = static_cast<char>(i * 7);
  }

  // Federate 0 marks its last message once the time is up.
  std::string_view Next(uint64_t check_time_every) {
    if (sent_ == kWarmUp) began_ = Clock::now();
    const bool last = self_ == 0 && sent_ > kWarmUp && sent_ % check_time_every == 0 &&
                      SecondsSince(began_) >= seconds_;
    const Head head{sent_++, self_, last ? 1u : 0u};
    ended_ |= last;
    std::memcpy(message_.data(), &head, sizeof head);
    return message_;
  }

  void Check(const Message& message) {
    const auto bytes = message.Get<std::string_view>("data");
    Head head{};
    if (bytes.size() == message_.size()) std::memcpy(&head, bytes.begin(), sizeof head);
    if (bytes.size() != message_.size() || head.sequence != received_.at(head.sender)++ ||
        bytes.substr(sizeof head) != std::string_view(message_).substr(sizeof head)) {
      throw std::runtime_error("a message was damaged, lost or out of order");
    }
    ended_ |= head.last != 0;
    ++total_received_;
  }

  bool ended() const { return ended_; }
  uint64_t sent() const { return sent_; }
  uint64_t total_received() const { return total_received_; }
  Clock::time_point began() const { return began_; }

 private:
  struct Head {
    uint64_t sequence;
    uint32_t sender;
    uint32_t last;
  };

  uint32_t self_;
  double seconds_;
  std::string message_;
  std::vector<uint64_t> received_;  // From each sender.
  uint64_t total_received_ = 0;
  uint64_t sent_ = 0;
  bool ended_ = false;
  Clock::time_point began_;
};

// In each step, every federate sends one timestamped update to all the others.
void Lockstep(Federate& federate, Traffic& traffic) {
  const ObjectId self = federate.Register(federate.Publish("State"));
  federate.Subscribe("State", [&](const Message& message) {
    if (message.kind == Message::Kind::kUpdate) traffic.Check(message);
  });
  while (federate.Step()) {
    if (traffic.total_received() != traffic.sent() * (federate.count() - 1)) {
      throw std::runtime_error("a step was granted without all of its updates");
    }
    if (traffic.ended()) break;
    federate.Update(self, {{"data", traffic.Next(16)}});
  }
  federate.Report("steps_per_second", (traffic.sent() - kWarmUp) / SecondsSince(traffic.began()));
}

// Federate 0 times the round trip of one message at a time.
void PingPong(Federate& federate, Traffic& traffic) {
  const bool pings = federate.index() == 0;
  const Class out = federate.Publish(pings ? "Ping" : "Pong", Order::kReceive);
  federate.Subscribe(pings ? "Pong" : "Ping", [&](const Message& message) {
    traffic.Check(message);
    if (!pings) federate.Send(out, {{"data", traffic.Next(1)}});
  });
  federate.Start();
  std::vector<Time> trips;
  while (!traffic.ended()) {
    if (!pings) {
      federate.Poll(kForever);
      continue;
    }
    const std::string_view data = traffic.Next(16);
    const auto sent = Clock::now();
    federate.Send(out, {{"data", data}});
    while (traffic.total_received() < traffic.sent()) federate.Poll(kForever);
    if (traffic.sent() > kWarmUp) trips.push_back(Clock::now() - sent);
  }
  if (!pings) return;
  std::ranges::sort(trips);
  federate.Report("p50_us", ToSeconds(trips[trips.size() / 2]) * 1e6);
  federate.Report("p99_us", ToSeconds(trips[trips.size() * 99 / 100]) * 1e6);
}

// Federate 0 sends reliable updates as fast as it can.
void FanOut(Federate& federate, Traffic& traffic) {
  if (federate.index() == 0) {
    const ObjectId self = federate.Register(federate.Publish("Feed", Order::kReceive));
    federate.Synchronize("ready");
    while (!traffic.ended()) federate.Update(self, {{"data", traffic.Next(64)}});
    return;
  }
  federate.Subscribe("Feed", [&](const Message& message) {
    if (message.kind == Message::Kind::kUpdate) traffic.Check(message);
  });
  federate.Start();
  // From before the publisher can send, so that what waits in queues gains nothing.
  const auto began = Clock::now();
  federate.Synchronize("ready");
  while (!traffic.ended()) federate.Poll(kForever);
  federate.Report("messages_per_second", traffic.total_received() / SecondsSince(began));
}

}  // namespace

int RunBenchFederate() try {
  Federate federate(std::chrono::milliseconds(1));
  Traffic traffic(federate);
  const auto workload = federate.Parameter<std::string>("workload");
  if (workload == "lockstep") Lockstep(federate, traffic);
  if (workload == "pingpong") PingPong(federate, traffic);
  if (workload == "fanout") FanOut(federate, traffic);
  if (workload == "clock") MeasureClock(federate);
  if (workload == "realtime") MeasureRealTime(federate);
  federate.Resign();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace lrd::cli
