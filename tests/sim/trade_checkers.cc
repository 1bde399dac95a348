#include "tests/sim/trade_checkers.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"

namespace lrd::sim {
namespace {

using Kind = Deed::Kind;
using Values = std::map<std::string, int64_t>;

bool IsManaged(const Life& life) {
  return life.role->regulating && life.role->constrained && life.started != kNever;
}

// The owner's sends and the watcher's moves, in the order in which the owner acts on them.
std::vector<Deed> Timeline(const Life& owner, const Life& watcher) {
  std::vector<Deed> turns;
  std::vector<std::pair<std::tuple<Tag, Tag, int>, Deed>> ordered;
  for (const Deed& deed : owner.deeds) {
    if (deed.kind == Kind::kTurn) turns.push_back(deed);
    if (!deed.told && deed.kind <= Kind::kRemove)
      ordered.push_back({{deed.tag, deed.turn, 1}, deed});
  }
  for (Deed move : watcher.deeds) {
    if (move.kind != Kind::kMove) continue;
    Tag grant = move.tag;
    if (grant != Tag::BeforeStart()) {
      // A move takes effect from the owner's first promise after a grant that has reached it.
      const auto next =
          std::ranges::find_if(turns, [&](const Deed& turn) { return turn.turn >= move.tag; });
      if (next == turns.begin() || next == turns.end()) continue;
      const Deed& last = *std::prev(next);
      if (!last.next_event) grant = next->turn;
      move.tag = std::max(last.tag, grant.After(last.lookahead));
    }
    ordered.push_back({{move.tag, grant, 0}, move});
  }
  std::ranges::stable_sort(ordered, {}, [](const auto& entry) { return entry.first; });
  std::vector<Deed> deeds;
  deeds.reserve(ordered.size());
  for (auto& [key, deed] : ordered) deeds.push_back(std::move(deed));
  return deeds;
}

// What the watcher should be told, found by looking at every object after every change.
std::vector<Deed> Filter(const Life& owner, const Life& watcher) {
  struct Object {
    uint64_t id = 0;
    Values values;
    Stretch place;
    bool seen = false;
  };
  std::vector<Deed> told;
  std::vector<Object> objects;
  Stretch watched;
  for (const Deed& deed : Timeline(owner, watcher)) {
    const auto tell = [&](Kind kind, uint64_t id, const Values& values) {
      told.push_back({.kind = kind,
                      .told = true,
                      .tag = deed.tag,
                      .other = owner.role->name,
                      .object = id,
                      .values = values});
    };
    if (deed.kind == Kind::kMove) watched = *deed.place;
    if (deed.kind == Kind::kInteraction && watched.Overlaps(deed.place.value_or(Stretch())))
      tell(deed.kind, 0, deed.values);
    if (deed.kind == Kind::kDiscover) objects.push_back({deed.object});
    for (Object& object : objects) {
      const bool changed = object.id == deed.object;
      if (changed) {
        for (const auto& [name, value] : deed.values) object.values[name] = value;
        object.place = deed.place.value_or(object.place);
      }
      const bool sees = watched.Overlaps(object.place);
      if (sees && object.seen && changed) tell(deed.kind, object.id, deed.values);
      if (std::exchange(object.seen, sees) != sees)
        tell(sees ? Kind::kDiscover : Kind::kLeave, object.id, sees ? object.values : Values());
    }
    if (deed.kind == Kind::kRemove)
      std::erase_if(objects, [&](const Object& o) { return o.id == deed.object; });
  }
  return told;
}

class Checker {
 public:
  Checker(const Scenario& scenario, const Record& record) : scenario_(scenario), record_(record) {}

  std::vector<std::string> Run() {
    for (const Life& life : record_.lives) {
      CheckKnowledge(life);
      if (scenario_.HasFixedRoster() && std::ranges::all_of(scenario_.roles, [](const Role& r) {
            return r.regulating && r.constrained;
          }))
        CheckFreshness(life);
      for (const Life& owner : record_.lives) {
        if (scenario_.trade == Scenario::Trade::kRegions && &owner != &life && IsSteady(owner) &&
            IsSteady(life))
          CheckFilter(owner, life);
      }
    }
    if (std::ranges::all_of(scenario_.roles,
                            [](const Role& r) { return r.observer || r.regulating; }))
      CheckOwners();
    return found_;
  }

 private:
  void Flag(const Life& life, const auto&... words) {
    found_.push_back(absl::StrCat(life.role->name, " ", words...));
  }

  bool IsSteady(const Life& life) const {
    return IsManaged(life) && life.start == Tag{} && !life.role->late && life.evicted == kNever &&
           life.failure.ok() && std::ranges::count(record_.lives, life.role, &Life::role) == 1;
  }

  void CheckFilter(const Life& owner, const Life& watcher) {
    // Later on, its resigning removes them all.
    const Tag end = std::min(owner.granted, watcher.granted);
    std::vector<Deed> expected = Filter(owner, watcher);
    std::vector<Deed> got = watcher.deeds;
    for (std::vector<Deed>* deeds : {&expected, &got})
      std::erase_if(*deeds, [&](const Deed& d) {
        return !d.told || d.other != owner.role->name || d.tag >= end;
      });
    const auto [ours, theirs] = std::ranges::mismatch(got, expected);
    if (end.IsForever() || (ours == got.end() && theirs == expected.end())) return;
    Flag(watcher, "was ", ours == got.end() ? "told nothing" : ours->ToString(),
         " where brute force has ", theirs == expected.end() ? "nothing" : theirs->ToString());
  }

  // An object is discovered whole, and is heard of only while it is known.
  void CheckKnowledge(const Life& life) {
    std::set<uint64_t> known;
    std::set<uint64_t> lent;  // Their borrowers' updates come without a discovery.
    for (const Deed& deed : life.deeds) {
      if (deed.kind == Kind::kGained && deed.values.contains("held")) known.erase(deed.object);
      if (deed.kind == Kind::kGaveUp && !deed.values.contains("held")) lent.insert(deed.object);
      if (deed.told && deed.kind == Kind::kUpdate && !deed.values.contains("held") &&
          lent.contains(deed.object))
        continue;
      if (!deed.told || deed.kind == Kind::kInteraction) continue;
      const bool fits = deed.kind == Kind::kDiscover
                            ? known.insert(deed.object).second && deed.values.size() == 3
                        : deed.kind == Kind::kUpdate ? known.contains(deed.object)
                                                     : known.erase(deed.object) == 1;
      if (!fits) Flag(life, "did not expect to be ", deed.ToString());
    }
    // Nothing happens at forever, not even the removals of one that resigns there.
    const bool may_stay = std::ranges::any_of(record_.lives, [&](const Life& other) {
      return other.role->bequeaths || (&other != &life && other.granted.IsForever());
    });
    if (scenario_.HasFixedRoster() && IsManaged(life) && life.granted.IsForever() && !may_stay &&
        !known.empty() && std::ranges::all_of(scenario_.roles, &Role::regulating))
      Flag(life, "still knows the object ", absl::Hex(*known.begin() & 0xffff),
           " when all others have gone");
  }

  // A value says when it was set. None is older than one that was seen before, or that this member
  // set while it held the object.
  void CheckFreshness(const Life& life) {
    std::map<std::pair<uint64_t, std::string>, int64_t> newest;
    std::set<uint64_t> held;
    for (const Deed& deed : life.deeds) {
      const bool whole = deed.values.contains("held");
      if (deed.kind == Kind::kGained && whole) held.insert(deed.object);
      if (deed.kind == Kind::kGaveUp && whole) held.erase(deed.object);
      // A loan may end before an update that its lender had sent for later.
      const bool seen = deed.told || (deed.kind == Kind::kGained && !deed.abrupt);
      if (deed.object == 0 ||
          (!seen && (deed.kind != Kind::kUpdate || !held.contains(deed.object))))
        continue;
      for (const auto& [attribute, value] : deed.values) {
        int64_t& last = newest[{deed.object, attribute}];
        if (seen && value != 0 && value / 100 < last / 100)
          Flag(life, "had ", attribute, "=", last, " before it ", deed.ToString());
        last = std::max(last, value);
      }
    }
  }

  // Each attribute has one owner at a time, who starts from its last value and sends after it.
  void CheckOwners() {
    struct Tenure {
      const Life* life;
      Deed gain;
      Tag until;
      bool abrupt = true;
      std::optional<Deed> first, last;  // Updates.
    };
    std::map<std::pair<uint64_t, std::string>, std::vector<Tenure>> tenures;
    std::set<uint64_t> disturbed;
    for (const Life& life : record_.lives) {
      // What a lost member did last may have reached nobody.
      const bool lost = life.evicted != kNever || !life.failure.ok() ||
                        std::ranges::count(record_.lives, life.role, &Life::role) > 1;
      for (const Deed& deed : life.deeds) {
        if (lost && !deed.told) disturbed.insert(deed.object);
        if (lost) continue;
        if (deed.told || deed.object == 0) continue;
        for (const auto& [attribute, value] : deed.values) {
          std::vector<Tenure>& all = tenures[{deed.object, attribute}];
          if (deed.kind == Kind::kGained)
            all.push_back({&life, deed, life.granted.IsForever() ? deed.tag : life.granted});
          if (all.empty() || all.back().life != &life)
            return Flag(life, "never gained what it ", deed.ToString());
          Tenure& tenure = all.back();
          if (deed.kind == Kind::kGaveUp)
            std::tie(tenure.until, tenure.abrupt) = std::tie(deed.tag, deed.abrupt);
          if (deed.kind > Kind::kUpdate) continue;
          if (!tenure.first || deed.tag < tenure.first->tag) tenure.first = deed;
          if (!tenure.last || deed.tag >= tenure.last->tag) tenure.last = deed;
        }
      }
    }
    for (auto& [key, all] : tenures) {
      std::ranges::stable_sort(all, {}, [](const Tenure& t) { return t.gain.tag; });
      for (size_t i = 1; i < all.size(); ++i) {
        const Tenure& before = all[i - 1];
        const Tenure& after = all[i];
        const std::string what =
            absl::StrCat(after.gain.ToString(), ", but ", before.life->role->name);
        // A borrower hears of the end of a loan at its own next grant, if it comes to one.
        const bool ended_by_news = !before.gain.values.contains("held") &&
                                   (before.abrupt || after.gain.values.contains("held"));
        if (before.until > after.gain.tag && !ended_by_news && before.life != after.life)
          Flag(*after.life, what, " had ", key.second, " until ", before.until.ToString());
        if (disturbed.contains(key.first) || !before.last || before.abrupt || after.gain.abrupt ||
            after.gain.other != before.life->role->name)
          continue;
        if (before.last->tag > after.gain.tag ||
            (after.first && after.first->tag <= before.last->tag) ||
            after.gain.values.at(key.second) != before.last->values.at(key.second))
          Flag(*after.life, what, " last ", before.last->ToString());
      }
    }
  }

  const Scenario& scenario_;
  const Record& record_;
  std::vector<std::string> found_;
};

}  // namespace

std::vector<std::string> CheckTrade(const Scenario& scenario, const Record& record) {
  return Checker(scenario, record).Run();
}

}  // namespace lrd::sim
