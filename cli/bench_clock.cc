#include "cli/bench_clock.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numbers>
#include <random>
#include <stdexcept>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "clock/compounded_clock.h"
#include "net/crypto.h"
#include "net/files.h"

namespace lrd::cli {
namespace {

using clock::CompoundedClock;
using clock::RawCounter;
using std::chrono_literals::operator""h;
using std::chrono_literals::operator""ms;

constexpr Duration kSampleInterval = 10ms;

double Percentile(std::vector<double> values, double share) {
  if (values.empty()) throw std::runtime_error("there is nothing to measure; give more --seconds");
  std::ranges::sort(values);
  return values[static_cast<size_t>(share * (values.size() - 1))];
}

double Microseconds(Duration duration) { return Seconds(duration) * 1e6; }

// Hours off and up to `ppm` fast or slow, of which a fiftieth comes and goes every 20 to 40
// seconds.
class Oscillator {
 public:
  Oscillator(double ppm, int index, uint64_t seed) : offset_((index * 7 % 23 + 1) * 1h) {
    std::mt19937_64 random(seed);
    std::uniform_real_distribution share(0.0, 1.0);
    drift_ = ppm * 1e-6 * 0.98 * (index % 2 == 0 ? 1 : -1) * (index < 2 ? 1 : share(random));
    wander_ = ppm * 1e-6 * 0.02;
    turn_ = 2 * std::numbers::pi / (20 + 20 * share(random));
    phase_ = 2 * std::numbers::pi * share(random);
  }

  Duration operator()(Duration raw) const {
    last_raw = raw;
    const double t = Seconds(raw);
    return raw + offset_ +
           Duration(
               std::llround((drift_ * t + wander_ / turn_ * std::sin(turn_ * t + phase_)) * 1e9));
  }

  // The true time of this thread's last reading.
  static inline thread_local Duration last_raw;

 private:
  Duration offset_;
  double drift_;
  double wander_;
  double turn_;
  double phase_;
};

struct Sample {
  Duration raw;
  clock::Reading reading;
};

// What the clock read at a true instant between two of its samples, less that instant.
double LeadAt(const std::vector<Sample>& samples, Duration raw) {
  const auto after = std::ranges::lower_bound(samples, raw, {}, &Sample::raw);
  const auto before = after - 1;
  const auto lead = [](const Sample& s) {
    return static_cast<double>((s.reading.time - s.raw).count());
  };
  return std::lerp(lead(*before), lead(*after),
                   Seconds(raw - before->raw) / Seconds(after->raw - before->raw));
}

void Compare(const std::vector<std::vector<Sample>>& members, Federate& federate) {
  Duration began = Duration::min();
  Duration locked = Duration::min();
  Duration ended = Duration::max();
  for (const std::vector<Sample>& samples : members) {
    const auto lock = std::ranges::find(samples, clock::State::kLocked,
                                        [](const Sample& s) { return s.reading.state; });
    if (lock == samples.end()) throw std::runtime_error("a clock did not lock; try more --seconds");
    began = std::max(began, samples.front().raw);
    locked = std::max(locked, lock->raw);
    ended = std::min(ended, samples.back().raw);
  }
  const auto errors_in = [&](Duration from, Duration to) {
    std::vector<double> errors;
    for (Duration raw = from + kSampleInterval / 2; raw < std::min(to, ended);
         raw += kSampleInterval) {
      std::vector<double> leads;
      for (const std::vector<Sample>& samples : members) {
        const double lead = LeadAt(samples, raw);
        for (const double other : leads) errors.push_back(std::abs(lead - other) / 1e3);
        leads.push_back(lead);
      }
    }
    return errors;
  };
  const std::vector<double> errors = errors_in(locked, ended);
  federate.Report("p50_us", Percentile(errors, 0.5));
  federate.Report("p99_us", Percentile(errors, 0.99));
  federate.Report("lock_seconds", Seconds(locked - began));
  for (Duration until = 125ms; began + until <= ended; until *= 2) {
    federate.Report(absl::StrCat("p50_us_by_", Seconds(until), "s"),
                    Percentile(errors_in(began + until / 2, began + until), 0.5));
  }
}

double NanosecondsPerReading(const Federate& federate) {
  constexpr int kReadings = 100'000;
  Duration best = Duration::max();
  for (int round = 0; round < 10; ++round) {
    const Duration began = RawCounter();
    for (int i = 0; i < kReadings; ++i) federate.ReadClock();
    best = std::min(best, RawCounter() - began);
  }
  return Seconds(best) * 1e9 / kReadings;
}

}  // namespace

void MeasureClock(Federate& federate) {
  const bool thesis = federate.Parameter<std::string>("discipline") == "thesis";
  const auto clock =
      CompoundedClock::Open(net::FindInterface(net::Environment("LRD_INTERFACE")).value(),
                            {.discipline = thesis ? clock::Discipline::Kind::kThesis
                                                  : clock::Discipline::Kind::kDefault,
                             .oscillator = Oscillator(federate.Parameter<double>("drift_ppm"),
                                                      federate.index(), federate.seed())})
          .value();

  // The federation only introduces these clocks to each other, and collects their samples.
  const uint32_t self = federate.index() + 1;
  std::vector<CompoundedClock::Member> members(federate.count());
  members[self - 1] = {self, clock->address(), net::RandomBytes(net::kKeySize), self};
  federate.Subscribe("Clock", [&](const Message& m) {
    const auto id = m.Get<uint32_t>("id");
    members.at(id - 1) = {
        id, {m.Get<uint32_t>("ip"), m.Get<uint16_t>("port")}, m.Get<std::string>("key"), id};
  });
  federate.Send(federate.Publish("Clock"), {{"id", self},
                                            {"ip", clock->address().ip},
                                            {"port", clock->address().port},
                                            {"key", members[self - 1].key}});
  const Class result = federate.Publish("Samples", Order::kReceive);
  std::vector<std::vector<Sample>> all(1);
  if (self == 1) {
    federate.Subscribe("Samples", [&](const Message& m) {
      const auto bytes = m.Get<std::string_view>("data");
      std::memcpy(all.emplace_back(bytes.size() / sizeof(Sample)).data(), bytes.data(),
                  bytes.size());
    });
  }
  federate.Synchronize("introduced");

  // Wide enough for a path with milliseconds of delay, like that of a run whose steps are long.
  clock->SetMembers(self, members, 5ms);
  for (const Duration end = RawCounter() + FromSeconds(federate.Parameter<double>("seconds"));
       RawCounter() < end;) {
    const clock::Reading reading = clock->Read();
    all[0].push_back({Oscillator::last_raw, reading});
    std::this_thread::sleep_for(kSampleInterval);
  }
  federate.Send(result, {{"data", Bytes(all[0].data(), all[0].size() * sizeof(Sample))}});
  federate.Synchronize("measured");
  if (self != 1) return;
  Compare(all, federate);
  federate.Report("read_ns", NanosecondsPerReading(federate));
}

void MeasureRealTime(Federate& federate) {
  const Time length = FromSeconds(federate.Parameter<double>("seconds"));
  const ObjectId self = federate.Register(federate.Publish("State"));
  federate.Subscribe("State", {});
  federate.Start();
  std::vector<double> bare;
  std::jthread timer([&, began = Now() + Duration(500'000)] {
    for (Instant due = began; due < began + length; due += 1ms) {
      std::this_thread::sleep_until(due);
      bare.push_back(Microseconds(Now() - due));
    }
  });
  std::vector<double> late;
  std::vector<double> behind_counter;
  while (federate.Step() && federate.now() < length) {
    late.push_back(Microseconds(federate.SimulationTime() - federate.now()));
    behind_counter.push_back(Microseconds(RawCounter() - federate.now()));
    federate.Update(self, {{"step", federate.now()}});
  }
  timer.join();
  if (Percentile(late, 0) < 0) throw std::runtime_error("a grant was early");
  for (const auto& [prefix, values] : {std::pair("", &late), {"timer_", &bare}}) {
    for (const auto& [name, share] :
         {std::pair("p50_us", 0.5), {"p99_us", 0.99}, {"worst_us", 1}}) {
      federate.Report(absl::StrCat(prefix, name), Percentile(*values, share));
    }
  }
  const size_t tenth = behind_counter.size() / 10;
  federate.Report(
      "drift_us",
      std::abs(Percentile({behind_counter.end() - tenth, behind_counter.end()}, 0.5) -
               Percentile({behind_counter.begin(), behind_counter.begin() + tenth}, 0.5)));
}

}  // namespace lrd::cli
