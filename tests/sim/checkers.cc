#include "tests/sim/checkers.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/sim/reference.h"
#include "tests/sim/simulation.h"
#include "tests/sim/trade_checkers.h"

namespace lrd::sim {
namespace {

using Kind = Event::Kind;

// A sender's backlog of 256 KiB, and what it has sent for its next steps. A flood is three times
// this.
constexpr size_t kMostBytesHeld = 512 << 10;

Traces TracesOf(const Record& record) {
  Traces traces;
  for (const Life& life : record.lives) {
    if (!life.role->constrained || life.role->observer) continue;
    for (const Life::Told& told : life.told) {
      if (told.event.timestamped) traces[life.role->name].push_back(told.event);
    }
  }
  return traces;
}

std::map<std::string, std::vector<Deed>> DeedsOf(const Record& record) {
  std::map<std::string, std::vector<Deed>> deeds;
  for (const Life& life : record.lives) {
    if (!life.role->observer) deeds[life.role->name] = life.deeds;
  }
  return deeds;
}

// The values of the messages that `receiver` got from `sender`.
std::set<int> ValuesFrom(const Life& sender, const Life& receiver) {
  std::set<int> values;
  for (const Life::Told& told : receiver.told) {
    if (told.from == sender.member) values.insert(told.event.value);
  }
  return values;
}

const Life::Told* LossOf(const Life& lost, const Life& receiver) {
  const auto found = std::ranges::find_if(receiver.told, [&](const Life::Told& told) {
    return told.from == lost.member && told.event.kind == Kind::kLost;
  });
  return found == receiver.told.end() ? nullptr : &*found;
}

class Checker {
 public:
  Checker(const Scenario& scenario, const Record& record)
      : scenario_(scenario), record_(record), found_(record.complaints) {}

  std::vector<std::string> Run() {
    for (const Life& life : record_.lives) {
      CheckOrder(life);
      CheckObjects(life);
      CheckEnd(life);
      CheckPace(life);
      for (const Life& sender : record_.lives) {
        if (&sender == &life || sender.started == kNever || !TakesAll(life)) continue;
        CheckDelivery(sender, life);
        CheckCurrentValues(sender, life);
      }
      if (life.evicted != kNever) CheckAgreement(life);
    }
    CheckOutcome();
    if (found_.empty()) found_ = CheckTrade(scenario_, record_);
    if (found_.empty() && Repeats()) CheckTraces();
    if (found_.empty()) CheckSaves();
    return found_;
  }

 private:
  void Flag(const Life& life, const auto&... words) {
    found_.push_back(absl::StrCat(life.role->name, " ", words...));
  }

  // Whether it is owed everything in its classes.
  static bool TakesAll(const Life& life) {
    return life.started != kNever && !life.role->observer && !life.role->changes_subscriptions;
  }

  // Guarantees 1 and 2: in order, once, and never in the past.
  void CheckOrder(const Life& life) {
    Tag granted = Tag::BeforeStart();
    const Event* last = nullptr;
    std::map<std::pair<uint32_t, int>, int> last_untimed;
    std::set<std::pair<uint32_t, int>> interactions;
    for (const auto& [event, from, complete_before] : life.told) {
      if (event.kind == Kind::kInteraction && !interactions.emplace(from, event.value).second) {
        Flag(life, "got ", event.ToString(), " twice");
      }
      if (!event.timestamped && (event.kind == Kind::kInteraction || event.kind == Kind::kUpdate) &&
          std::exchange(last_untimed[{from, event.class_id}], event.value) >= event.value &&
          !IsRestarted(from)) {
        Flag(life, "got ", event.ToString(), " out of its sender's order");
      }
      if (!event.timestamped || !life.role->constrained) continue;
      if (event.tag <= granted)
        Flag(life, "got ", event.ToString(), " after its grant of ", granted.ToString());
      if (event.kind == Kind::kGrant) {
        if (last != nullptr && last->tag > event.tag)
          Flag(life, "got ", last->ToString(), " early");
        granted = event.tag;
        continue;
      }
      if (event.tag < life.start) Flag(life, "got ", event.ToString(), " from before its start");
      // A joiner's start also brings what happened to the objects before it.
      if (last != nullptr && (event.tag > life.start || life.start == Tag{}) &&
          std::tie(event.tag, event.sender) < std::tie(last->tag, last->sender)) {
        Flag(life, "got ", event.ToString(), " after ", last->ToString());
      }
      last = &event;
    }
  }

  // Its takeover of an object comes as an update, with whatever value the object has by then.
  bool IsRestarted(uint32_t member) const {
    const auto life = std::ranges::find(record_.lives, member, &Life::member);
    return std::ranges::find(record_.lives, life->role, &Life::role) != life;
  }

  // Each object is discovered once, and removed once.
  void CheckObjects(const Life& life) {
    std::set<std::tuple<int, std::string, int>> known;
    for (const Life::Told& told : life.told) {
      const Event& event = told.event;
      const std::tuple key(event.class_id, event.sender, event.object);
      if (event.kind == Kind::kUnsubscribe)
        std::erase_if(known, [&](const auto& k) { return std::get<0>(k) == event.class_id; });
      if (event.kind == Kind::kDiscover ? !known.insert(key).second
          : event.kind == Kind::kUpdate ? !known.contains(key)
                                        : event.kind == Kind::kRemove && known.erase(key) == 0) {
        Flag(life, "did not expect ", event.ToString());
      }
    }
  }

  bool IsJoiner(const Life& life) const { return life.role->late || IsRestarted(life.member); }

  // Whether `earlier` was still there when `joiner` started, or they started together.
  bool Met(const Life& earlier, const Life& joiner) const {
    return std::min(earlier.resigned, earlier.evicted) > joiner.started ||
           (earlier.evicted == kNever && !IsJoiner(joiner));
  }

  // Whether `receiver` must have got this message.
  bool IsOwed(const Life& sender, const Life::Sent& sent, const Life& receiver) const {
    const Event& event = sent.event;
    if (!receiver.role->subscribes[event.class_id] || event.kind == Kind::kRemove) return false;
    if (!event.timestamped || !receiver.role->constrained) {
      return sent.when > receiver.started && sender.drained < receiver.resigned &&
             receiver.resigned != kNever && sender.evicted == kNever &&
             receiver.evicted == kNever && !event.tag.IsForever();
    }
    if (event.tag < receiver.start || event.tag > receiver.granted || event.tag.IsForever())
      return false;
    if (!Met(sender, receiver) || !Met(receiver, sender)) return false;
    if (sender.evicted == kNever) return true;
    const Life::Told* loss = LossOf(sender, receiver);
    return loss != nullptr && event.tag < loss->complete_before;
  }

  // Guarantee 1: every message arrives, as it was sent.
  void CheckDelivery(const Life& sender, const Life& receiver) {
    std::map<int, const Event*> got;
    for (const Life::Told& told : receiver.told) {
      if (told.from == sender.member) got[told.event.value] = &told.event;
    }
    for (const Life::Sent& sent : sender.sent) {
      if (!IsOwed(sender, sent, receiver)) continue;
      const Event* event = got[sent.event.value];
      if (event == nullptr) {
        Flag(receiver, "never got ", sent.event.ToString());
      } else if (event->timestamped && receiver.role->constrained && event->tag != sent.event.tag) {
        Flag(receiver, "got ", event->ToString(), " for ", sent.event.ToString());
      }
    }
  }

  // At each grant, the first of a late joiner included, it knows the owner's objects as they stand.
  void CheckCurrentValues(const Life& owner, const Life& receiver) {
    if (!receiver.role->constrained || owner.evicted != kNever || IsRestarted(owner.member) ||
        !Met(owner, receiver) || !Met(receiver, owner)) {
      return;
    }
    const auto apply = [](const Event& event, std::map<int, int>& values) {
      if (event.kind == Kind::kRemove) values.erase(event.object);
      if (event.kind == Kind::kDiscover || event.kind == Kind::kUpdate)
        values[event.object] = event.value;
    };
    std::vector<Life::Sent> sent = owner.sent;
    std::ranges::stable_sort(sent, {}, [](const Life::Sent& s) { return s.event.tag; });
    auto next = sent.begin();
    std::map<int, int> truth;
    std::map<int, int> known;
    for (const Life::Told& told : receiver.told) {
      if (told.from == owner.member && told.event.timestamped) apply(told.event, known);
      if (told.event.kind != Kind::kGrant) continue;
      // After that it may have resigned, which removes them all.
      if (told.event.tag > owner.granted || told.event.tag.IsForever()) return;
      for (; next != sent.end() && next->event.tag <= told.event.tag; ++next) {
        if (next->event.timestamped && receiver.role->subscribes[next->event.class_id])
          apply(next->event, truth);
      }
      if (known != truth)
        return Flag(receiver, "has the wrong objects of ", owner.role->name, " at ",
                    told.event.tag.ToString());
    }
  }

  // Guarantee 5: the survivors agree on a lost member's last message, and on when it was lost.
  void CheckAgreement(const Life& lost) {
    const auto witnessed = [&](const Life& life) {
      return TakesAll(life) && life.role->constrained && life.evicted == kNever &&
             life.started < lost.evicted && (life.started < lost.resigned || !IsJoiner(life)) &&
             life.survived.contains(lost.member);
    };
    for (const Life& a : record_.lives) {
      for (const Life& b : record_.lives) {
        if (&a == &b || !witnessed(a) || !witnessed(b)) continue;
        const std::set<int> of_a = ValuesFrom(lost, a);
        const std::set<int> of_b = ValuesFrom(lost, b);
        for (const auto& [event, when] : lost.sent) {
          if (event.timestamped && event.value != 0 && of_a.contains(event.value) &&
              !of_b.contains(event.value) && b.role->subscribes[event.class_id] &&
              event.tag >= b.start && event.tag <= b.granted) {
            Flag(a, "got ", event.ToString(), " and ", b.role->name, " did not");
          }
        }
        const Life::Told* loss = LossOf(lost, a);
        const Life::Told* other = LossOf(lost, b);
        if (loss != nullptr && loss->event.timestamped && b.role->wants_departures &&
            loss->event.tag >= b.start &&
            (other == nullptr ? loss->event.tag <= b.granted
                              : other->event.tag != loss->event.tag)) {
          Flag(a, "got ", loss->event.ToString(), " and ", b.role->name, " did not");
        }
      }
    }
  }

  // No grant comes before the clock has reached it, and none passes the time of a pause.
  void CheckPace(const Life& life) {
    if (life.role->observer) return;  // A change of pace does not wait for it.
    for (const auto& [tag, when, pace] : life.paced_grants) {
      const int64_t elapsed = when.time_since_epoch().count() - pace.epoch_ns();
      const double due =
          pace.origin_ns() + (pace.paused() ? 0 : std::max<int64_t>(elapsed, 0) * pace.rate());
      if (!tag.IsForever() && (pace.number() == 0 || tag.time.count() > due + 1e-9)) {
        Flag(life, "was granted ", tag.ToString(), " when only ", due, " ns was due");
      }
    }
  }

  // Guarantees 5 and 6, for one process.
  void CheckEnd(const Life& life) {
    if (life.last_grant > life.evicted) Flag(life, "got a grant after its eviction");
    if (absl::IsInternal(life.failure) || absl::IsResourceExhausted(life.failure))
      Flag(life, "failed: ", life.failure.message());
    if (life.most_bytes_held > kMostBytesHeld) Flag(life, "held ", life.most_bytes_held, " bytes");
    if (life.role->observer) return;
    if (scenario_.IsHarmless() && life.evicted != kNever)
      Flag(life, "was evicted without cause ", life.failure.message());
    if (life.evicted != kNever && life.role->on_loss == v1::LOSS_POLICY_FAIL &&
        record_.group.error().empty()) {
      Flag(life, "was lost, and the run did not fail");
    }
  }

  // Guarantee 5: only a loss fails a run, and the error names the federate.
  void CheckOutcome() {
    const std::string& error = record_.group.error();
    const auto is_named = [&](const Role& role) {
      return !role.observer && role.on_loss != v1::LOSS_POLICY_CONTINUE &&
             absl::StartsWith(error, role.name + " was lost");
    };
    const bool has_cause =
        error == "every federate was lost" || std::ranges::any_of(scenario_.roles, is_named);
    if (!error.empty() && (scenario_.IsHarmless() || !has_cause)) {
      found_.push_back("the run failed without cause: " + error);
    }
  }

  // Guarantee 3.
  void CheckTraces() {
    const bool sequential = std::ranges::none_of(scenario_.roles, &Role::changes_subscriptions) &&
                            scenario_.trade == Scenario::Trade::kNone;
    Scenario again = scenario_;
    ++again.schedule_seed;
    again.faults.clear();
    again.large_federation = again.large_federation > 2 ? 2 : 100;
    again.weather.multicast = !again.weather.multicast;
    again.checkpoint_every = Duration(0);
    if (sequential)
      return Compare(TracesOf(record_), RunSequentially(scenario_), "the sequential run");
    Compare(record_, Simulate(again), "another run");
  }

  // A trader that is not regulating acts on the others at no fixed time.
  bool Repeats() const {
    return scenario_.HasFixedRoster() && (scenario_.trade == Scenario::Trade::kNone ||
                                          std::ranges::all_of(scenario_.roles, [](const Role& r) {
                                            return r.observer || r.regulating;
                                          }));
  }

  template <typename Item>
  void Compare(const std::map<std::string, std::vector<Item>>& traces,
               std::map<std::string, std::vector<Item>> expected, const char* other) {
    for (const auto& [name, trace] : traces) {
      const auto [ours, theirs] = std::ranges::mismatch(trace, expected[name]);
      if (ours == trace.end() && theirs == expected[name].end()) continue;
      found_.push_back(absl::StrCat(
          name, " got ", ours == trace.end() ? "nothing" : ours->ToString(), " where ", other,
          " has ", theirs == expected[name].end() ? "nothing" : theirs->ToString()));
    }
  }

  void Compare(const Record& ours, const Record& theirs, const char* other) {
    Compare(TracesOf(ours), TracesOf(theirs), other);
    Compare(DeedsOf(ours), DeedsOf(theirs), other);
  }

  // A checkpoint is given up only for a cause, and a run goes on from one as it did unbroken.
  void CheckSaves() {
    for (const std::string& error : record_.save_errors) {
      if (scenario_.HasFixedRoster() && !absl::EndsWith(error, "was joining"))
        found_.push_back("a checkpoint was given up: " + error);
    }
    if (record_.checkpoints.empty()) return;
    const auto& [round, checkpoint] = *std::next(
        record_.checkpoints.begin(), scenario_.schedule_seed % record_.checkpoints.size());
    Scenario again = scenario_;
    ++again.schedule_seed;
    again.faults.clear();
    std::erase_if(again.roles, [&](const Role& role) {
      return !checkpoint.contains(role.name) && !role.observer;
    });
    for (Role& role : again.roles) role.late &= role.observer;
    const Record restored = Simulate(again, checkpoint);
    Checker checker(again, restored);
    for (const Life& life : restored.lives) {
      checker.CheckObjects(life);
      checker.CheckEnd(life);
    }
    checker.CheckOutcome();
    if (checker.found_.empty() && Repeats()) checker.Compare(restored, record_, "the unbroken run");
    for (const std::string& fault : checker.found_)
      found_.push_back(absl::StrCat("restored from round ", round, ": ", fault));
  }

  const Scenario& scenario_;
  const Record& record_;
  std::vector<std::string> found_;
};

}  // namespace

std::vector<std::string> Check(const Scenario& scenario, const Record& record) {
  return Checker(scenario, record).Run();
}

}  // namespace lrd::sim
