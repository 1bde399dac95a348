// Conservative time management, computed by each federate for itself.
//
// A tag is granted once every other regulator's firm promise is above it. Promises travel in the
// same streams as events, so a grant cannot overtake one.
//
// A federate that waits for its next event cannot promise much: any input might wake it. Firm
// promises alone would then creep up one lookahead at a time. So it adds a conditional promise,
// which holds unless it gets input that it has not seen. What it has seen is summed up in a basis:
// a hash of the view and of how many events each regulator had sent at its latest promise. If that
// equals the reader's own basis, nothing was in flight to it. The least of all promises, taking the
// conditional ones whose basis matches, is then a time before which nobody can send anything, and
// each waiting federate raises its firm promise straight to it.

#ifndef LRD_FEDERATES_SDK_CORE_TIME_KEEPER_H_
#define LRD_FEDERATES_SDK_CORE_TIME_KEEPER_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "federates/sdk/core/records.h"

namespace lrd::core {

class TimeKeeper {
 public:
  TimeKeeper(bool constrained, Duration lookahead)
      : constrained_(constrained), lookahead_(lookahead) {}

  // ---- The others.

  void OnView(MemberId self, uint64_t view);
  // A new regulator holds back every grant until its first promise.
  void AddRegulator(MemberId id);
  void RemoveRegulator(MemberId id);
  void OnPromise(MemberId id, const Promise& promise);
  void VoidConditional(MemberId id);
  // The firm promise of a regulator; Forever() for any other member.
  Tag PromiseOf(MemberId id) const;

  // The least firm promise: every event before it has arrived.
  Tag Bound() const {
    if (stale_) FindBound();
    return bound_;
  }

  // A promise that not everybody gets. It only raises the bound.
  void OnQuietPromise(MemberId id, Tag firm);
  // A combined promise, for the regulators up to `newest` that have made one of their own.
  void OnCombined(Tag bound, MemberId newest);

  // From now on, only this regulator's own promises count.
  void Uncover(MemberId id);

  // ---- This federate.

  void Start(Duration time) { firm_ = Tag{time}; }
  // For a restored federate: before the start, and then in place of it.
  void Restore(Tag granted) { granted_ = granted; }
  void Resume(Tag firm, Duration lookahead) {
    firm_ = firm;
    lookahead_ = lookahead;
  }
  // A shorter lookahead takes effect only as time passes what was promised under the longer one.
  void SetLookahead(Duration lookahead);

  // Asks for `limit`, or with `next_event`, for the tag of any earlier input.
  void Request(Tag limit, bool next_event);

  // In these, `next_input` is the earliest event in the inbox, and `next_held` the earliest that
  // this federate has sent but not yet written; Forever() if there is none.

  // Raises the firm promise as far as is safe.
  void Raise(Tag next_input, Tag next_held, Instant now);
  // When Raise() should be called again, if that is in the future.
  Instant next_time() const { return next_creep_; }
  // The promise to write, if the last one is out of date, or if `repeat`.
  std::optional<Promise> TakePromise(Tag next_input, Tag next_held, uint64_t sent, bool repeat);
  // The tag that the request is waiting for, or the granted one if there is no request.
  Tag Target(Tag next_input) const;
  bool CanGrant(Tag target) const;
  void Grant(Tag tag);

  // Gives up the request, and returns the tag for this federate's last events.
  Tag Close();
  // Promises that nothing more will be sent.
  void PromiseForever() { firm_ = Tag::Forever(); }

  bool started() const { return firm_ != Tag::BeforeStart(); }
  bool pending() const { return pending_; }
  bool awaiting_event() const { return pending_ && next_event_; }
  Tag limit() const { return limit_; }
  Tag granted() const { return granted_; }
  Duration lookahead() const { return lookahead_; }
  // The earliest tag at which this federate may send.
  Tag firm() const { return firm_; }
  // The earliest tag at which it can take input from a member that it has not counted on.
  Tag EarliestInput() const { return std::max(granted_.Next(), quiet_until_); }

 private:
  struct Regulator {
    MemberId id = 0;
    bool uncovered = false;
    Promise promise;
    Tag floor = Tag::BeforeStart();  // From quiet promises, and earlier combined ones.
  };

  Regulator* Find(MemberId id);
  bool IsCovered(const Regulator& regulator) const {
    return regulator.id <= combined_newest_ && !regulator.uncovered &&
           regulator.promise.firm >= Tag{};
  }
  Tag FirmOf(const Regulator& regulator) const {
    return std::max({regulator.promise.firm, regulator.floor,
                     IsCovered(regulator) ? combined_ : Tag::BeforeStart()});
  }
  void FindBound() const;
  Tag Conditional(Tag next_input, Tag next_held) const;
  uint64_t Basis(uint64_t own_sent) const;
  bool MayCreep(uint64_t basis, Instant now);

  bool constrained_;
  Duration lookahead_;
  MemberId self_ = 0;
  uint64_t view_ = 0;
  std::vector<Regulator> regulators_;  // In the order of their ids.

  Tag combined_ = Tag::BeforeStart();
  MemberId combined_newest_ = 0;

  // So that a step costs nothing for each regulator that a combined promise covers.
  mutable bool stale_ = true;
  mutable bool cover_stale_ = true;
  mutable std::vector<const Regulator*> uncovered_;
  mutable Tag least_covered_;
  mutable Tag bound_;

  Tag granted_ = Tag::BeforeStart();
  Tag firm_ = Tag::BeforeStart();
  Tag quiet_until_ = Tag::BeforeStart();  // firm_ assumes that no input will be earlier than this.
  bool pending_ = false;
  bool next_event_ = false;
  Tag limit_;
  Promise written_;

  uint64_t creep_basis_ = 0;
  int creeps_ = 0;  // On that basis.
  Instant next_creep_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_TIME_KEEPER_H_
