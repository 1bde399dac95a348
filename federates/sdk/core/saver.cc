#include "federates/sdk/core/saver.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lrd::core {
namespace {

using model::kForever;
using v1::SaveMark;

constexpr Duration kAtOnce(-1);

}  // namespace

void Saver::OnView(const v1::View& view) {
  if (parts_.config.observer) return;
  for (const v1::Member& member : view.members()) {
    if (member.terms().observer() || member.id() <= newest_) continue;
    newest_ = member.id();
    if (stage_ != Stage::kRunning) GiveUp(member.name() + " was joining");
  }
  request_ = view.save();
  FindCut();
}

void Saver::ScheduleFrom(Duration time) {
  const model::StepGrid grid{parts_.config.checkpoint_every};
  if (grid.length == Duration(0) || parts_.config.observer) return;
  periodic_ = time == kForever ? kForever : grid.TimeOf(grid.FirstAtOrAfter(time));
}

void Saver::OnGrant(Tag tag) {
  if (tag.IsForever() || periodic_ != kForever) return;
  ScheduleFrom(tag.time + Duration(1));
  FindCut();
}

void Saver::FindCut() {
  cut_ = periodic_;
  if (request_.number() > served_ && !request_.withdrawn())
    cut_ = std::min(cut_, Duration(request_.at_ns()));
  if (const auto heard = rounds_.find(round()); heard != rounds_.end())
    cut_ = std::min(cut_, heard->second.cut);
  if (parts_.resigned) cut_ = kForever;
}

void Saver::Note(const SaveMark& mark) {
  Round& round = rounds_[mark.round()];
  round.cut = std::min(round.cut, Duration(mark.cut_ns()));
  round.time = std::max({round.time, Duration(mark.cut_ns()), Duration(mark.granted_ns())});
  round.target = std::min(round.target, Duration(mark.target_ns()));
  round.request = std::max(round.request, mark.request());
}

void Saver::OnMark(Peer& peer, const SaveMark& mark) {
  if (parts_.config.observer || parts_.resigned) return;
  if (mark.stage() == SaveMark::STAGE_STORED) {
    peer.stored_in = mark.round();
    return;
  }
  if (mark.round() < round()) {
    // One that joined during a round may not have heard of its end.
    if (mark.stage() != SaveMark::STAGE_STOPPED) return;
    SaveMark answer = mark;
    answer.set_stage(SaveMark::STAGE_GIVEN_UP);
    answer.set_reason(*peer.name + " was joining");
    return Write(answer);
  }
  // One that has got further has either seen all store their state, or given up.
  if (mark.round() > round() && stage_ != Stage::kStored) {
    if (stage_ != Stage::kRunning) GiveUp("a member was joining");
    parts_.save_round = mark.round() - 1;
  }
  Note(mark);
  if (mark.stage() == SaveMark::STAGE_STOPPED) {
    peer.stopped_in = mark.round();
  } else {
    if (mark.round() > round()) End(mark.reason());
    parts_.save_round = mark.round() - 1;
    End(mark.reason());
  }
  FindCut();
}

SaveMark Saver::Mark(SaveMark::Stage stage) const {
  const TimeKeeper& time = parts_.time;
  SaveMark mark;
  mark.set_round(round());
  mark.set_stage(stage);
  mark.set_cut_ns((cut_ == kForever ? kAtOnce : cut_).count());
  if (request_.number() > served_ && !request_.withdrawn() && Duration(request_.at_ns()) <= cut_)
    mark.set_request(request_.number());
  if (!time.granted().IsForever()) mark.set_granted_ns(time.granted().time.count());
  const bool timeless = !time.pending() && !parts_.config.regulating;
  mark.set_target_ns((timeless ? kForever : time.Target(parts_.inbox.Earliest()).time).count());
  return mark;
}

void Saver::Write(const SaveMark& mark) {
  v1::PeerRecord record;
  *record.mutable_save() = mark;
  parts_.writer.WriteFences();
  parts_.writer.WritePeerRecord(record);
}

void Saver::MaybeStop() {
  const TimeKeeper& time = parts_.time;
  const bool awaited = rounds_.contains(round());
  const Tag target = time.Target(parts_.inbox.Earliest());
  const bool requested = Mark(SaveMark::STAGE_STOPPED).request() != 0;
  if (time.granted() == Tag::BeforeStart() || !time.started() || parts_.frozen) {
    if (awaited && !parts_.frozen) GiveUp(parts_.config.name + " was joining");
    return;
  }
  const bool promised = !parts_.config.regulating || time.firm().time > cut_;
  const bool at_cut = time.pending()
                          ? Holds(target) && promised && time.CanGrant({cut_, Tag::kLastMicrostep})
                          : idle_ && (awaited || cut_ == kAtOnce);
  if (reporting_) return;
  if (!obstacle_.empty() && (awaited || at_cut || (requested && cut_ == kAtOnce)))
    return GiveUp(absl::StrCat(parts_.config.name, " ", obstacle_));
  if (!at_cut || membership_.IsChanging()) return;
  // The others could not come to the cut without this member's promise.
  if (!promised) cut_ = kAtOnce;
  parts_.WritePromise(/*repeat=*/true);
  const SaveMark mark = Mark(SaveMark::STAGE_STOPPED);
  Write(mark);
  Note(mark);
  parts_.Freeze();
  stage_ = Stage::kStopped;
}

std::vector<std::string> Saver::Missing() const {
  std::vector<std::string> names;
  for (const auto& [id, peer] : parts_.peers) {
    if (!peer.observer && !peer.goodbye &&
        (stage_ == Stage::kStored ? peer.stored_in : peer.stopped_in) < round())
      names.push_back(*peer.name);
  }
  return names;
}

void Saver::Update() {
  if (stage_ == Stage::kRunning) {
    const TimeKeeper& time = parts_.time;
    const bool held = time.pending() && Holds(time.Target(parts_.inbox.Earliest()));
    if (held || cut_ == kAtOnce || !rounds_.empty()) MaybeStop();
    if (stage_ == Stage::kRunning) return;
  }
  if (membership_.has_work()) return GiveUp("a federate was lost");
  if (stage_ != Stage::kStored && !obstacle_.empty())
    return GiveUp(absl::StrCat(parts_.config.name, " ", obstacle_));
  if (stage_ == Stage::kQuiet || !Missing().empty()) return;
  if (stage_ == Stage::kStored) return End("");
  stage_ = Stage::kQuiet;
}

bool Saver::Store(v1::SavedEngine& saved) {
  if (stage_ != Stage::kQuiet) return false;
  bool changing = false;
  // These name an incarnation, and a restored run has only first ones.
  parts_.inbox.ForEach([&](const Delivery& delivery, std::string_view) {
    changing |= delivery.kind == Kind::kLost || delivery.kind == Kind::kRestarted;
  });
  if (changing) {
    GiveUp("a federate was lost");
    return false;
  }
  parts_.Save(saved);
  stored_.Clear();
  stored_.add_members(parts_.config.name);
  for (const auto& [id, peer] : parts_.peers) {
    if (!peer.observer)
      peer.stopped_in == round() ? stored_.add_members(*peer.name)
                                 : stored_.add_leaving(*peer.name);
  }
  stage_ = Stage::kStored;
  Write(Mark(SaveMark::STAGE_STORED));
  return true;
}

void Saver::OnResign() {
  if (stage_ != Stage::kRunning) GiveUp(parts_.config.name + " was resigning");
  cut_ = kForever;
}

void Saver::GiveUp(const std::string& reason) {
  SaveMark mark = Mark(SaveMark::STAGE_GIVEN_UP);
  mark.set_reason(reason);
  mark.set_request(std::max(mark.request(), rounds_[round()].request));
  Write(mark);
  Note(mark);
  End(reason);
}

void Saver::End(const std::string& error) {
  const Round ended = rounds_[round()];
  served_ = std::max(served_, ended.request);
  // A success may still be waiting to be taken.
  if (error.empty() || !reporting_) {
    report_ = error.empty() ? stored_ : v1::SaveReport();
    report_->set_round(round());
    report_->set_request(served_);
    report_->set_time_ns(ended.time.count());
    report_->set_error(error);
    reporting_ = true;
  }
  parts_.save_round = round();
  rounds_.erase(rounds_.begin(), rounds_.lower_bound(round()));
  // Where nothing happens for many periods, one checkpoint does for all.
  if (periodic_ <= ended.time)
    ScheduleFrom(std::max(ended.time + Duration(1), error.empty() ? ended.target : Duration(0)));
  if (std::exchange(stage_, Stage::kRunning) != Stage::kRunning) parts_.Thaw();
  FindCut();
}

std::optional<Wait> Saver::Explain() const {
  if (stage_ == Stage::kRunning) {
    if (!parts_.time.pending() || !Holds(parts_.time.Target(parts_.inbox.Earliest())))
      return std::nullopt;
    if (reporting_)
      return Wait{{"TaskGroupManager"}, "to take the last checkpoint; is that service running?"};
    if (membership_.has_work())
      return Wait{{"the other survivors"}, "to agree on a loss, before a checkpoint"};
    return std::nullopt;
  }
  Wait wait{Missing(), stage_ == Stage::kStored
                           ? "to save its state"
                           : "to come to a checkpoint, in an advance or a poll"};
  return wait.who.empty() ? std::nullopt : std::optional(wait);
}

}  // namespace lrd::core
