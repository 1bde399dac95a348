// The compounded clock on modelled oscillators and a modelled network, judged by the true time.

#include <cmath>
#include <deque>

#include "clock/synchronizer.h"
#include "gtest/gtest.h"
#include "tests/sim/random.h"
#include "tests/sim/scheduler.h"

namespace lrd::sim {
namespace {

using clock::State;
using std::chrono_literals::operator""h;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using std::chrono_literals::operator""us;

struct Conditions {
  int members = 4;
  int members_per_host = 1;
  int loss_percent = 0;
  Duration jitter = 2us;
  Duration asymmetry{0};  // The most by which a host's way out is slower than its way in.
  int wild_host = -1;
  clock::Discipline::Kind discipline = clock::Discipline::Kind::kDefault;
};

class Cluster {
 public:
  Cluster(const Conditions& conditions, uint64_t seed) : conditions_(conditions), random_(seed) {
    for (int i = 0; i < conditions.members; ++i) {
      const uint32_t host = i / conditions.members_per_host;
      if (host == hosts_.size()) {
        hosts_.push_back({random_.UpTo(9999h), (random_.Below(201) - 100) * 1e-6,
                          random_.Below(628) / 100.0, random_.UpTo(conditions.asymmetry)});
        if (std::cmp_equal(host, conditions.wild_host)) hosts_.back().drift = 5000e-6;
      }
      places_.push_back({static_cast<uint32_t>(i + 1), host});
      members_.emplace_back(this, places_.back());
    }
    Announce();
  }

  // Checks every member's readings each 10 ms.
  void Run(Duration length) {
    bool over = false;
    for (Duration at = 10ms; at <= length; at += 10ms) scheduler_.In(at, [this] { Check(); });
    scheduler_.In(length, [&] { over = true; });
    while (!over) scheduler_.RunNext();
  }

  // The others hear of it after `notice`.
  void Kill(uint32_t id, Duration notice) {
    members_[id - 1].alive = false;
    scheduler_.In(notice, [this, id] {
      std::erase_if(places_, [id](const auto& place) { return place.id == id; });
      Announce();
    });
  }

  clock::Reading Read(uint32_t id) const {
    return members_[id - 1].synchronizer.course().Read(Counter(members_[id - 1].place.host));
  }
  uint32_t sender() const { return members_.back().synchronizer.sender(); }

  int readings = 0;
  int beyond_bound = 0;
  Duration worst_error{0};

 private:
  struct Host {
    Duration offset;
    double drift;
    double phase;
    Duration extra_delay;
  };

  struct Member : clock::Synchronizer::Port {
    Member(Cluster* owner, clock::Synchronizer::Member where)
        : cluster(*owner),
          place(where),
          synchronizer(where.id, owner->conditions_.discipline, this) {}

    Duration Send(uint32_t to, const clock::Packet& packet) override {
      Member& peer = cluster.members_[to - 1];
      const bool local = peer.place.host == place.host;
      if (local || !cluster.random_.Percent(cluster.conditions_.loss_percent)) {
        const Duration delay = 20us + cluster.hosts_[place.host].extra_delay +
                               cluster.random_.UpTo(cluster.conditions_.jitter);
        cluster.scheduler_.In(delay, [&peer, from = place.id, bytes = clock::Serialize(packet)] {
          if (peer.alive)
            peer.synchronizer.OnPacket(from, *clock::ParsePacket(bytes), peer.now(), peer.now());
        });
      }
      return now();
    }

    void Tick() {
      if (alive) synchronizer.OnTime(now());
      cluster.scheduler_.In(4ms, [this] { Tick(); });
    }
    Duration now() const { return cluster.Counter(place.host); }

    Cluster& cluster;
    clock::Synchronizer::Member place;
    clock::Synchronizer synchronizer;
    bool alive = true;
    bool ticking = false;
    std::optional<Duration> last;
  };

  // It wanders by 2 ppm every 20 seconds.
  Duration Counter(uint32_t index) const {
    const Host& host = hosts_[index];
    const Duration elapsed = scheduler_.now() - Scheduler().now();
    const double t = Seconds(elapsed);
    return host.offset + elapsed +
           Duration(std::llround(
               (host.drift * t + 2e-6 / 0.314 * std::sin(0.314 * t + host.phase)) * 1e9));
  }

  void Announce() {
    for (Member& member : members_) {
      if (member.alive) member.synchronizer.SetMembers(places_, 5ms, member.now());
      if (!std::exchange(member.ticking, true)) member.Tick();
    }
  }

  void Check() {
    const Duration reference = Read(sender()).time;
    for (Member& member : members_) {
      const clock::Reading reading = Read(member.place.id);
      if (!member.alive || reading.state == State::kAcquiring) continue;
      if (member.last) {
        ASSERT_LT(abs(reading.time - *member.last - 10ms), 200us) << member.place.id << " stepped";
      }
      member.last = reading.time;
      ++readings;
      beyond_bound += abs(reading.time - reference) > reading.error_bound ? 1 : 0;
      worst_error = std::max(worst_error, abs(reading.time - reference));
    }
  }

  const Conditions conditions_;
  Random random_;
  Scheduler scheduler_;
  std::vector<Host> hosts_;
  std::vector<clock::Synchronizer::Member> places_;
  std::deque<Member> members_;
};

TEST(ClockTest, LocksWithinHalfASecondAndFollowsWanderingOscillators) {
  Cluster cluster({}, 1);
  cluster.Run(500ms);
  for (uint32_t id = 1; id <= 4; ++id) EXPECT_EQ(cluster.Read(id).state, State::kLocked);
  cluster.Run(60s);
  EXPECT_LT(cluster.worst_error, 2us);
}

TEST(ClockTest, TheBoundIsHonestUnderLossAsymmetryAndAChangeOfSender) {
  int readings = 0;
  int beyond = 0;
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    Cluster cluster({.members = 64,
                     .members_per_host = seed % 2 == 0 ? 4 : 1,
                     .loss_percent = 20,
                     .jitter = seed % 3 == 0 ? 2ms : 30us,
                     .asymmetry = 100us},
                    seed);
    cluster.Run(8s);
    cluster.Kill(1, 2s);
    cluster.Run(1900ms);
    EXPECT_EQ(cluster.Read(64).state, State::kHoldover);
    cluster.Run(6s);
    EXPECT_EQ(cluster.sender(), 2);
    EXPECT_EQ(cluster.Read(64).state, State::kLocked);
    readings += cluster.readings;
    beyond += cluster.beyond_bound;
  }
  std::cout << beyond << " of " << readings << " readings were beyond their bound\n";
  EXPECT_GT(readings, 500'000);
  EXPECT_LE(beyond, readings / 1000);
}

TEST(ClockTest, MembersOnOneHostAgreeExactlyEvenAfterTheirLeaderHasGone) {
  Cluster cluster({.members = 6, .members_per_host = 3}, 1);
  cluster.Run(1s);
  for (int i = 0; i < 300; ++i) {
    if (i == 100) cluster.Kill(4, 100ms);
    cluster.Run(10ms);
    ASSERT_EQ(cluster.Read(5).time, cluster.Read(6).time);
    ASSERT_EQ(cluster.Read(1).time, cluster.Read(3).time);
  }
  EXPECT_EQ(cluster.Read(6).state, State::kLocked);
  EXPECT_LT(cluster.worst_error, 3us);
}

TEST(ClockTest, AWildOscillatorIsReportedAndDragsNobodyEvenIfItSendsTheBeacons) {
  for (const int wild : {0, 2}) {
    Cluster cluster({.wild_host = wild}, 1);
    cluster.Run(2s);
    const Duration before = cluster.Read(4).time;
    cluster.Run(10s);
    EXPECT_LT(abs(cluster.Read(4).time - before - 10s), 1100us);
    for (int host = 0; host < 4; ++host)
      EXPECT_EQ(cluster.Read(host + 1).wild, host == wild) << host;
  }
}

TEST(ClockTest, TheThesisRuleLocksAndKeepsTheClocksTogether) {
  Cluster cluster({.discipline = clock::Discipline::Kind::kThesis}, 1);
  cluster.Run(20s);
  EXPECT_EQ(cluster.Read(4).state, State::kLocked);
  // Left alone, they would be about a millisecond apart by now.
  EXPECT_LT(cluster.worst_error, 200us);
}

}  // namespace
}  // namespace lrd::sim
