#include "federates/sdk/core/time_keeper.h"

#include <algorithm>
#include <utility>

namespace lrd::core {
namespace {

constexpr int kQuickCreeps = 32;
constexpr Duration kCreepInterval = std::chrono::milliseconds(2);

// SplitMix64's finalizer. Unlike absl::Hash, it is the same in every process.
uint64_t Mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

uint64_t Term(MemberId id, uint64_t count) { return Mix(Mix(id) + count); }

auto Position(auto& regulators, MemberId id) {
  return std::ranges::lower_bound(regulators, id, {},
                                  [](const auto& regulator) { return regulator.id; });
}

}  // namespace

void TimeKeeper::OnView(MemberId self, uint64_t view) {
  self_ = self;
  view_ = view;
}

TimeKeeper::Regulator* TimeKeeper::Find(MemberId id) {
  const auto found = Position(regulators_, id);
  return found != regulators_.end() && found->id == id ? &*found : nullptr;
}

void TimeKeeper::AddRegulator(MemberId id) {
  regulators_.insert(Position(regulators_, id), {id});
  stale_ = cover_stale_ = true;
}

void TimeKeeper::RemoveRegulator(MemberId id) {
  std::erase_if(regulators_, [id](const Regulator& regulator) { return regulator.id == id; });
  stale_ = cover_stale_ = true;
}

void TimeKeeper::OnPromise(MemberId id, const Promise& promise) {
  Regulator* regulator = Find(id);
  if (regulator == nullptr) return;
  regulator->promise = promise;
  stale_ = true;
  cover_stale_ |= IsCovered(*regulator);
}

void TimeKeeper::OnQuietPromise(MemberId id, Tag firm) {
  Regulator* regulator = Find(id);
  if (regulator == nullptr) return;
  regulator->floor.RaiseTo(firm);
  stale_ = true;
  cover_stale_ |= IsCovered(*regulator);
}

void TimeKeeper::VoidConditional(MemberId id) {
  if (Regulator* regulator = Find(id)) regulator->promise.conditional = regulator->promise.firm;
}

void TimeKeeper::OnCombined(Tag bound, MemberId newest) {
  if (newest != combined_newest_) {
    for (Regulator& regulator : regulators_) regulator.floor = FirmOf(regulator);
    combined_ = bound;
    combined_newest_ = newest;
    cover_stale_ = true;
  }
  combined_ = std::max(combined_, bound);
  stale_ = true;
}

void TimeKeeper::Uncover(MemberId id) {
  Regulator* regulator = Find(id);
  if (regulator == nullptr) return;
  regulator->floor = FirmOf(*regulator);
  regulator->uncovered = stale_ = cover_stale_ = true;
}

Tag TimeKeeper::PromiseOf(MemberId id) const {
  const auto found = Position(regulators_, id);
  return found != regulators_.end() && found->id == id ? FirmOf(*found) : Tag::Forever();
}

void TimeKeeper::FindBound() const {
  if (std::exchange(cover_stale_, false)) {
    uncovered_.clear();
    least_covered_ = Tag::Forever();
    for (const Regulator& regulator : regulators_) {
      if (IsCovered(regulator)) {
        least_covered_ = std::min(least_covered_, FirmOf(regulator));
      } else {
        uncovered_.push_back(&regulator);
      }
    }
  }
  bound_ = std::max(least_covered_, combined_);
  for (const Regulator* regulator : uncovered_)
    bound_ = std::min(bound_, std::max(regulator->promise.firm, regulator->floor));
  stale_ = false;
}

void TimeKeeper::SetLookahead(Duration lookahead) {
  lookahead_ = lookahead;
  if (started()) firm_ = std::max(firm_, granted_.After(lookahead));
}

void TimeKeeper::Request(Tag limit, bool next_event) {
  pending_ = true;
  next_event_ = next_event && constrained_;
  limit_ = limit;
  if (!next_event_) firm_ = std::max(firm_, limit.After(lookahead_));
}

void TimeKeeper::Raise(Tag next_input, Tag next_held, Instant now) {
  if (!awaiting_event()) return;
  const uint64_t basis = Basis(written_.sent);
  // Events written since our last promise are in flight, and no basis covers them yet.
  Tag nobody_sends_before = written_.conditional > written_.firm && written_.basis == basis
                                ? std::min(written_.conditional, Conditional(next_input, next_held))
                                : written_.firm;
  Tag stale = Tag::Forever();
  for (const Regulator& regulator : regulators_) {
    const Promise& promise = regulator.promise;
    const bool valid = promise.basis == basis || promise.conditional == promise.firm;
    nobody_sends_before = std::min(nobody_sends_before, valid ? promise.conditional : promise.firm);
    if (!valid) stale = std::min(stale, promise.firm);
  }
  const Tag quiet = std::min(Target(next_input), std::max(Bound(), nobody_sends_before));
  if (quiet > quiet_until_ && quiet == stale && !MayCreep(basis, now)) return;
  quiet_until_ = std::max(quiet_until_, quiet);
  firm_ = std::max(firm_, quiet_until_.After(lookahead_));
}

// Bases differ for as long as a fault keeps news from somebody. Creeping may still reach the next
// event, but must not take a whole core.
bool TimeKeeper::MayCreep(uint64_t basis, Instant now) {
  if (std::exchange(creep_basis_, basis) != basis) creeps_ = 0;
  if (creeps_ < kQuickCreeps) {
    ++creeps_;
    return true;
  }
  if (now < next_creep_) return false;
  next_creep_ = now + kCreepInterval;
  return true;
}

Tag TimeKeeper::Conditional(Tag next_input, Tag next_held) const {
  return std::max(firm_, std::min(next_held, Target(next_input).After(lookahead_)));
}

uint64_t TimeKeeper::Basis(uint64_t own_sent) const {
  uint64_t basis = Term(0, view_) + Term(self_, own_sent);
  for (const Regulator& regulator : regulators_)
    basis += Term(regulator.id, regulator.promise.sent);
  return basis;
}

std::optional<Promise> TimeKeeper::TakePromise(Tag next_input, Tag next_held, uint64_t sent,
                                               bool repeat) {
  if (!started()) return std::nullopt;
  Promise promise{.firm = firm_, .sent = sent, .conditional = firm_};
  if (awaiting_event()) promise.conditional = Conditional(next_input, next_held);
  const bool conditional = promise.conditional > firm_;
  if (conditional) promise.basis = Basis(sent);
  const bool news = firm_ != written_.firm || (conditional && promise != written_);
  if (!news && !repeat) return std::nullopt;
  return written_ = promise;
}

Tag TimeKeeper::Target(Tag next_input) const {
  if (!pending_) return granted_;
  return next_event_ ? std::min(limit_, next_input) : limit_;
}

bool TimeKeeper::CanGrant(Tag target) const {
  if (!constrained_) return true;
  const Tag bound = Bound();
  return bound > target || bound.IsForever();
}

void TimeKeeper::Grant(Tag tag) {
  pending_ = false;
  granted_ = tag;
  firm_ = std::max(firm_, tag.After(lookahead_));
}

Tag TimeKeeper::Close() {
  // The others may have gone ahead on the strength of our conditional promise.
  const Tag last = awaiting_event() ? std::max(firm_, written_.conditional) : firm_;
  pending_ = false;
  return std::max(last, Tag{});
}

}  // namespace lrd::core
