// How the members take a checkpoint together.
//
// A round has a cut, a logical time past which nobody is granted. Each member that has come so far
// stops writing events, and says so behind the last of them. One that has heard this from all has
// nothing more on its way to it, and stores its state. Once all have stored theirs, the run goes
// on. If anything is in the way, such as a join or a loss, the round is given up, and the run goes
// on too.

#ifndef LRD_FEDERATES_SDK_CORE_SAVER_H_
#define LRD_FEDERATES_SDK_CORE_SAVER_H_

#include <map>
#include <optional>
#include <string>

#include "federates/sdk/core/membership.h"
#include "federates/sdk/core/parts.h"
#include "proto/peer.pb.h"
#include "proto/task_group.pb.h"

namespace lrd::core {

class Saver {
 public:
  Saver(Parts* parts, const Membership* membership) : parts_(*parts), membership_(*membership) {}

  // ---- For the engine.

  void OnView(const v1::View& view);
  void OnMark(Peer& peer, const v1::SaveMark& mark);
  void OnGrant(Tag tag);
  bool has_work() const { return cut_ != model::kForever || parts_.frozen; }
  void Update();
  // Whether that grant must wait for a checkpoint.
  bool Holds(Tag target) const {
    return target.time > cut_ && !IsEnding(target) && parts_.time.granted() != Tag::BeforeStart() &&
           target != parts_.time.granted();
  }
  void OnResign();
  std::optional<Wait> Explain() const;

  // ---- For the model's side.

  // Why the model cannot be saved, as in "NAME has no ..."; empty if it can.
  void set_obstacle(std::string obstacle) { obstacle_ = std::move(obstacle); }
  // Set while the model waits for something other than a grant.
  void set_idle(bool idle) { idle_ = idle; }
  // Whether to get the model's own state now, between two callbacks, and then call Store().
  bool wants_state() const { return stage_ == Stage::kQuiet; }
  // Adds the engine's state. Returns false if the round has been given up.
  bool Store(v1::SavedEngine& saved);
  // How a round has ended, once. Without an error, the state that was stored is part of a
  // checkpoint. No further round starts until OnReported().
  bool has_report() const { return report_.has_value(); }
  v1::SaveReport TakeReport() { return *std::exchange(report_, std::nullopt); }
  void OnReported() { reporting_ = false; }

 private:
  enum class Stage { kRunning, kStopped, kQuiet, kStored };
  // What the members have said of one round.
  struct Round {
    Duration cut = model::kForever;  // The earliest.
    Duration time{0};                // The latest cut or grant.
    Duration target = model::kForever;
    uint64_t request = 0;
  };

  bool IsEnding(Tag target) const {
    return target.IsForever() && (!parts_.config.constrained || parts_.time.Bound().IsForever());
  }
  uint64_t round() const { return parts_.save_round + 1; }
  void FindCut();
  void MaybeStop();
  v1::SaveMark Mark(v1::SaveMark::Stage stage) const;
  void Write(const v1::SaveMark& mark);
  void Note(const v1::SaveMark& mark);
  std::vector<std::string> Missing() const;
  void GiveUp(const std::string& reason);
  void End(const std::string& error);
  void ScheduleFrom(Duration time);

  Parts& parts_;
  const Membership& membership_;
  std::string obstacle_;
  bool idle_ = false;

  Duration periodic_ = model::kForever;  // The next cut that no request is needed for.
  v1::SaveRequest request_;
  uint64_t served_ = 0;
  std::map<uint64_t, Round> rounds_;
  Duration cut_ = model::kForever;
  Stage stage_ = Stage::kRunning;
  MemberId newest_ = 0;  // Of the members that take part.

  v1::SaveReport stored_;
  std::optional<v1::SaveReport> report_;
  bool reporting_ = false;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_SAVER_H_
