#include "cli/bench_federate.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/bench_clock.h"
#include "cli/bench_traffic.h"
#include "lrd/federate.h"
#include "net/files.h"

namespace lrd::cli {
namespace {

// Keeps a core busy for that much of this thread's own time.
void Compute(Time length) {
  const auto used = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + Time(time.tv_nsec);
  };
  for (const Time end = used() + length; used() < end;) {
  }
}

void CheckStep(const Traffic& traffic, uint64_t senders) {
  if (traffic.total_received() != traffic.sent() * senders)
    throw std::runtime_error("a step was granted without all of its updates");
}

void SubscribeToUpdates(Federate& federate, const std::string& class_name, Traffic& traffic) {
  federate.Subscribe(class_name, [&traffic](const Message& message) {
    if (message.kind == Message::Kind::kUpdate) traffic.Check(message);
  });
}

// In each step, every federate sends one timestamped update to all the others.
void Lockstep(Federate& federate, Traffic& traffic) {
  const ObjectId self = federate.Register(federate.Publish("State"));
  SubscribeToUpdates(federate, "State", traffic);
  const auto compute = federate.Parameter<Time>("compute");
  while (federate.Step()) {
    CheckStep(traffic, federate.count() - 1);
    if (traffic.ended()) break;
    if (compute > Time(0)) Compute(compute);
    federate.Update(self, {{"data", Bytes(traffic.Next(16))}});
  }
  federate.Report("steps_per_second", traffic.Rate());
}

// In each step, every federate sends one timestamped update to the next.
void Ring(Federate& federate, Traffic& traffic) {
  const ObjectId self = federate.Register(
      federate.Publish(absl::StrCat("To ", (federate.index() + 1) % federate.count())));
  SubscribeToUpdates(federate, absl::StrCat("To ", federate.index()), traffic);
  bool stopped = false;
  federate.Subscribe("Stop", [&](const Message&) { stopped = true; });
  while (federate.Step()) {
    CheckStep(traffic, 1);
    if (stopped) break;
    federate.Update(self, {{"data", Bytes(traffic.Next(4))}});
    stopped = federate.index() == 0 && traffic.ended();
    if (stopped) federate.Send(federate.Publish("Stop"), {});
  }
  federate.Report("steps_per_second", traffic.Rate());
}

// PHOLD: each event causes one more, at a random federate, after the lookahead and a random delay.
void Phold(Federate& federate) {
  constexpr int kEventsEach = 16;
  std::vector<Class> others;
  for (int i = 0; i < federate.count(); ++i) {
    if (i != federate.index()) others.push_back(federate.Publish(absl::StrCat("To ", i)));
  }
  std::mt19937_64 random(federate.seed());
  const std::string filling(federate.Parameter<size_t>("bytes") - sizeof(Time), 'x');
  const auto send = [&] {
    const Time at = federate.now() + federate.lookahead() +
                    FromSeconds(std::exponential_distribution(100.0)(random));
    federate.SendAt(at, others[random() % others.size()], {{"at", at}, {"data", Bytes(filling)}});
  };
  uint64_t events = 0;
  bool stopped = false;
  federate.Subscribe(absl::StrCat("To ", federate.index()), [&](const Message& message) {
    if (message.Get<Time>("at") != federate.now() ||
        message.Get<std::string_view>("data") != filling) {
      throw std::runtime_error("an event was damaged, or came at the wrong time");
    }
    ++events;
    send();
  });
  federate.OnDeparture([&](const Departure&) { stopped = true; });
  federate.Start();
  for (int i = 0; i < kEventsEach; ++i) send();
  const auto seconds = federate.Parameter<double>("seconds");
  const auto began = Clock::now();
  while (!stopped && SecondsSince(began) < seconds && federate.NextEvent()) {
  }
  federate.Report("events_in_all_per_second", events / SecondsSince(began));
}

// Federate 0 updates its many objects in turn, a thousand in each step.
void Objects(Federate& federate, Traffic& traffic) {
  if (federate.index() != 0) {
    SubscribeToUpdates(federate, "Thing", traffic);
    while (!traffic.ended() && federate.Step()) {
    }
    return;
  }
  const Class thing = federate.Publish("Thing");
  std::vector<ObjectId> objects(federate.Parameter<size_t>("objects"));
  const std::string first(federate.Parameter<size_t>("bytes"), '\0');
  federate.Step();
  const auto began = Clock::now();
  for (ObjectId& object : objects) object = federate.Register(thing, "", {{"data", Bytes(first)}});
  // The second grant shows that the others have discovered them all.
  for (int i = 0; i < 2; ++i) federate.Step();
  federate.Report("register_seconds", SecondsSince(began));
  for (size_t next = 0; !traffic.ended(); federate.Step()) {
    for (int i = 0; i < 1000 && !traffic.ended(); ++i) {
      federate.Update(objects[next], {{"data", Bytes(traffic.Next(64))}});
      if (++next == objects.size()) next = 0;
    }
  }
  federate.Report("updates_per_second", traffic.Rate());
}

// How long after `lrd bench` began the first grant comes, and the memory that it takes.
void Startup(Federate& federate, Traffic& traffic) {
  federate.Register(federate.Publish("State"));
  SubscribeToUpdates(federate, "State", traffic);
  federate.Start();
  federate.Report(
      "first_grant_ms",
      SecondsSince(Clock::time_point(Time(federate.Parameter<int64_t>("began_ns")))) * 1e3);
  federate.Synchronize("started");
  const std::string memory = net::ReadFile("/proc/self/smaps_rollup", 1 << 16).value();
  double kib = 0;
  for (const std::string_view line : {"Private_Clean:", "Private_Dirty:"})
    kib += std::stod(memory.substr(memory.find(line) + line.size()));
  federate.Report("private_mib", kib / 1024);
  federate.Synchronize("measured");
}

// Federate 0 times the round trip of one message at a time.
void PingPong(Federate& federate, Traffic& traffic) {
  const bool pings = federate.index() == 0;
  const Class out = federate.Publish(pings ? "Ping" : "Pong", Order::kReceive);
  federate.Subscribe(pings ? "Pong" : "Ping", [&](const Message& message) {
    traffic.Check(message);
    if (!pings) federate.Send(out, {{"data", Bytes(traffic.Next(1))}});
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
    federate.Send(out, {{"data", Bytes(data)}});
    while (traffic.total_received() < traffic.sent()) federate.Poll(kForever);
    if (traffic.is_warm()) trips.push_back(Clock::now() - sent);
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
    while (!traffic.ended()) federate.Update(self, {{"data", Bytes(traffic.Next(64))}});
    return;
  }
  SubscribeToUpdates(federate, "Feed", traffic);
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
  if (workload == "ring") Ring(federate, traffic);
  if (workload == "phold") Phold(federate);
  if (workload == "objects") Objects(federate, traffic);
  if (workload == "startup") Startup(federate, traffic);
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
