#include "tests/sim/scenario.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "model/text.h"
#include "tests/sim/random.h"

namespace lrd::sim {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""ns;
using std::chrono_literals::operator""us;
using Kind = Fault::Kind;

// About how long a run without faults takes.
constexpr Duration kBusyTime = 40ms;

// Logical times are a few nanoseconds, so that tags often tie.
Role RandomRole(Random& random, int index, int event_percent) {
  Role role{.name = absl::StrCat(std::string(1, 'a' + random.Below(26)), index),
            .regulating = random.Percent(90),
            .constrained = random.Percent(90),
            .launch = random.UpTo(2ms),
            .publishes = random.Next(),
            .subscribes = random.Next() | random.Next(),
            .wants_departures = random.Percent(70),
            .changes_lookahead = random.Percent(25),
            .lookahead = random.Pick<Duration>({0ns, 0ns, 1ns, 3ns, 10ns}),
            .step = random.Pick<Duration>({2ns, 3ns, 5ns, 10ns}),
            .until = random.Percent(70) ? 60ns : random.UpTo(60ns),
            .computing = random.Pick<Duration>({0us, 100us, 1ms, 3ms}),
            .messages = random.Pick({5, 20, 40}),
            .largest_message = random.Pick({0, 0, 100, 4000})};
  if (role.constrained && random.Percent(event_percent)) role.step = 0ns;
  return role;
}

// A publisher that nothing but flow control holds back, and a subscriber that cannot keep up.
void AddFlood(Random& random, Scenario& scenario) {
  scenario.roles.resize(2);
  const Classes flooded = 1 << random.Pick({0, kReceiveOrderClass});
  scenario.roles[0] = {.name = "flood",
                       .constrained = false,
                       .publishes = flooded,
                       .lookahead = 1ns,
                       .step = 1ns,
                       .until = 200ns,
                       .messages = 400,
                       .largest_message = 8000};
  scenario.roles[1] = {.name = "slow",
                       .subscribes = flooded,
                       .lookahead = 1ns,
                       .step = 1ns,
                       .until = 200ns,
                       .computing = 10ms};
}

Fault HarmlessFault(Random& random, int count) {
  Fault fault{.kind = random.Pick({Kind::kSuspend, Kind::kFreeze, Kind::kPartition, Kind::kDeafen,
                                   Kind::kMute, Kind::kServiceRestart}),
              .target = random.Below(count),
              .hosts = random.Next(),
              .at = random.UpTo(kBusyTime),
              .length = random.UpTo(kSilenceTimeout / 8)};
  if (fault.kind == Kind::kServiceRestart) fault.target = random.Below(4);
  return fault;
}

void AddLosses(Random& random, Scenario& scenario) {
  const int count = scenario.roles.size();
  for (Role& role : scenario.roles) {
    if (random.Percent(5)) continue;
    role.on_loss = random.Percent(65) ? v1::LOSS_POLICY_CONTINUE : v1::LOSS_POLICY_RESTART;
  }
  Duration at = random.UpTo(kBusyTime);
  for (int losses = random.Pick({1, 1, 2, 2, 3}); losses > 0; --losses) {
    const int victim = random.Below(count);
    scenario.faults.push_back(
        {.kind = random.Pick({Kind::kKill, Kind::kKill, Kind::kKill, Kind::kKill, Kind::kPowerCut,
                              Kind::kFreeze, Kind::kPartition, Kind::kDeafen, Kind::kMute}),
         .target = victim,
         .hosts = random.Percent(70) ? uint64_t{1} << victim : random.Next(),
         .at = at,
         .length = kSilenceTimeout / 2 + random.UpTo(3 * kSilenceTimeout)});
    // The next often comes while the survivors are still agreeing.
    at += random.UpTo(random.Pick<Duration>({1ms, 4ms, 10ms, kSilenceTimeout}));
  }
}

void AddPace(Random& random, Scenario& scenario) {
  scenario.rate = random.Pick({1e-6, 3e-6});  // A run of 60 ns then takes 60 or 20 ms.
  for (int changes = random.Below(4); changes > 0; --changes) {
    scenario.faults.push_back({.kind = random.Pick({Kind::kPause, Kind::kRate}),
                               .target = random.Pick({1, 2, 10}),
                               .at = random.UpTo(2 * kBusyTime),
                               .length = random.UpTo(kBusyTime)});
  }
}

void AddTradeAndSaves(Random random, Scenario& scenario) {
  if (random.Percent(30)) {
    scenario.trade = random.Percent(35) ? Scenario::Trade::kRegions : Scenario::Trade::kOwnership;
    const bool managed = random.Percent(85);
    for (Role& role : scenario.roles) {
      role.constrained = true;
      role.regulating |= managed && !role.observer;
      role.bequeaths = scenario.trade == Scenario::Trade::kOwnership && random.Percent(40);
    }
  }
  if (random.Percent(20)) scenario.checkpoint_every = random.Pick({7ns, 15ns, 25ns});
  if (random.Percent(15)) {
    scenario.faults.push_back(
        {.kind = Kind::kSave, .target = random.Pick({-1, -1, 20}), .at = random.UpTo(kBusyTime)});
  }
}

}  // namespace

Scenario Scenario::FromSeed(uint64_t seed) {
  Random random(seed);
  Scenario scenario{.model_seed = random.Next(), .schedule_seed = random.Next()};
  scenario.weather = {.loss_percent = random.Pick({0, 0, 1, 5, 20}),
                      .duplicate_percent = random.Pick({0, 0, 10}),
                      .bursts = random.Percent(30),
                      .delay = random.Pick<Duration>({20us, 200us, 2ms}),
                      .control_delay = random.Pick<Duration>({100us, 1ms, 4ms}),
                      .multicast = random.Percent(70),
                      .datagram_size = random.Pick<size_t>({548, 1472, 8972})};
  // From a generator of its own, so that all else about a seed stays as it is.
  if (Random other(scenario.schedule_seed + 1); other.Percent(30)) {
    scenario.weather.no_multicast = other.Next() | (other.Percent(30) ? ~uint64_t{0} : 0);
    scenario.weather.no_multicast_from = other.Percent(50) ? 0ms : other.UpTo(200ms);
  }
  const int count = 2 + random.Below(random.Percent(5) ? 15 : 4);
  const int event_percent = random.Pick({0, 50, 100});
  for (int i = 0; i < count; ++i) scenario.roles.push_back(RandomRole(random, i, event_percent));
  const bool flood = random.Percent(2);
  if (flood) AddFlood(random, scenario);
  const int memories = random.Pick({0, 0, 1, 3});
  for (Role& role : scenario.roles) role.memory = memories == 1 ? 1 : random.Below(memories + 1);
  if (flood) return scenario;

  if (random.Percent(60)) scenario.large_federation = 2 + random.Below(count - 1);
  // Promises are quiet only among steppers that have little to say to everybody.
  if (scenario.large_federation <= count && random.Percent(60)) {
    for (Role& role : scenario.roles) {
      if (role.step == 0ns) role.step = 2ns;
      role.publishes &= random.Next();
      role.subscribes &= random.Next();
    }
  }

  const bool joins = random.Percent(35);
  // A publisher that is not constrained acts on a subscription whenever it arrives.
  const bool resubscribing =
      random.Percent(25) && std::ranges::all_of(scenario.roles, &Role::constrained);
  for (int i = 1; i < count; ++i) {
    Role& role = scenario.roles[i];
    role.observer = random.Percent(8);
    role.late = (joins || role.observer) && random.Percent(40);
    role.changes_subscriptions = resubscribing && role.regulating && role.constrained;
    if (role.late) role.launch = random.UpTo(kBusyTime);
    if (!role.observer) continue;
    role.regulating = false;
    role.publishes = {};
    if (random.Percent(50)) {
      scenario.faults.push_back({.kind = random.Pick({Kind::kKill, Kind::kPowerCut, Kind::kFreeze}),
                                 .target = i,
                                 .at = random.UpTo(kBusyTime),
                                 .length = random.UpTo(3 * kSilenceTimeout)});
    }
  }

  const int trouble = random.Below(100);
  if (trouble < 40) AddLosses(random, scenario);
  if (trouble >= 30 && trouble < 50) {
    // Either may last for any time, though not both at once.
    Fault& fault = scenario.faults.emplace_back(HarmlessFault(random, 4));
    fault.kind = random.Pick({Kind::kSuspend, Kind::kServiceRestart});
    if (fault.kind == Kind::kSuspend) fault.target = random.Below(count);
    fault.length = random.UpTo(3 * kSilenceTimeout);
  } else {
    for (int n = random.Pick({0, 1, 2}); n > 0; --n) {
      scenario.faults.push_back(HarmlessFault(random, count));
    }
  }
  if (random.Percent(15)) AddPace(random, scenario);
  AddTradeAndSaves(random, scenario);
  return scenario;
}

bool Scenario::IsHarmless() const {
  return std::ranges::all_of(faults, [&](const Fault& fault) {
    if (fault.kind == Kind::kSuspend || fault.kind >= Kind::kServiceRestart) return true;
    if (fault.kind <= Kind::kFreeze && roles[fault.target].observer) return true;
    return fault.kind > Kind::kPowerCut && fault.length <= kSilenceTimeout / 8;
  });
}

bool Scenario::HasFixedRoster() const {
  return IsHarmless() &&
         std::ranges::none_of(roles, [](const Role& role) { return role.late && !role.observer; });
}

std::string Scenario::ToString() const {
  using model::FormatTime;
  std::string text = absl::StrFormat(
      "%s, %d%% loss, bursts %v, delay %s, control delay %s, rate %s, large from %d\n",
      weather.multicast ? "multicast" : "unicast", weather.loss_percent, weather.bursts,
      FormatTime(weather.delay), FormatTime(weather.control_delay), model::FormatRate(rate),
      large_federation);
  absl::StrAppendFormat(&text, "trade %d, checkpoints every %s\n", static_cast<int>(trade),
                        FormatTime(checkpoint_every));
  if (weather.no_multicast != 0) {
    absl::StrAppendFormat(&text, "no multicast to hosts %x from %s\n", weather.no_multicast,
                          FormatTime(weather.no_multicast_from));
  }
  for (const Role& r : roles) {
    absl::StrAppendFormat(&text,
                          "%s:%s%s%s%s%s %s, lookahead %s, step %s, until %s, publishes %s, "
                          "subscribes %s, memory %d\n",
                          r.name, r.regulating ? " regulating" : "",
                          r.constrained ? " constrained" : "", r.observer ? " observer" : "",
                          absl::StrCat(r.late ? " late" : "", r.bequeaths ? " bequeathing" : ""),
                          r.changes_subscriptions ? " resubscribing" : "",
                          v1::LossPolicy_Name(r.on_loss), FormatTime(r.lookahead),
                          FormatTime(r.step), FormatTime(r.until), r.publishes.to_string(),
                          r.subscribes.to_string(), r.memory);
  }
  constexpr const char* kNames[] = {"kill",      "power cut", "suspend", "freeze",
                                    "partition", "deafen",    "mute",    "service restart",
                                    "pause",     "rate",      "save"};
  for (const Fault& fault : faults) {
    absl::StrAppendFormat(&text, "%s of %d (hosts %s) at %s for %s\n",
                          kNames[static_cast<int>(fault.kind)], fault.target,
                          fault.hosts.to_string().substr(32 - roles.size()), FormatTime(fault.at),
                          FormatTime(fault.length));
  }
  return text;
}

}  // namespace lrd::sim
