#include "services/task_group/task_group.h"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <set>

#include "absl/strings/str_cat.h"
#include "model/text.h"
#include "net/status.h"
#include "services/input_files.h"
#include "services/task_group/checkpoints.h"

namespace lrd::services {
namespace {

using std::chrono_literals::operator""s;

constexpr Duration kDefaultJoinTimeout = 60s;
constexpr Duration kDefaultSilenceTimeout = 10s;
constexpr Duration kDefaultLockTimeout = 10s;
// Observers may not hold up a run, but one that is merely starting should see its beginning.
constexpr Duration kObserverGrace = 1s;
// Nodes that are started together with a task need this long to apply.
constexpr Duration kPlacementGrace = 4s;
// An owner whose connection merely broke is back by then.
constexpr Duration kOwnerGrace = 5s;
constexpr Duration kFirstOwnerGrace = 60s;
constexpr int kMaxSeats = 4096;

bool IsObserver(const v1::Seat& seat) { return seat.role().terms().observer(); }
bool IsDispensable(const v1::Seat& seat) {
  return IsObserver(seat) && !seat.role().terms().recorder();
}
bool HasYetToJoin(const v1::Seat& seat) { return seat.state() < v1::Seat::STATE_READY; }
// Whether the run cannot go on without it.
bool IsAwaited(const v1::Seat& seat) {
  return HasYetToJoin(seat) && !IsDispensable(seat) &&
         (!seat.role().late() || (seat.incarnation() > 1 && seat.role().launched()));
}

}  // namespace

absl::StatusOr<TaskGroup::Stored> TaskGroup::New(const v1::AnnounceRequest& request) {
  const v1::Task& task = request.task();
  LRD_RETURN_IF_ERROR(model::CheckName("the task's name", task.name()));
  if (request.federation().empty()) return absl::InvalidArgumentError("the task needs an id");
  Stored stored;
  v1::Group& group = *stored.mutable_group();
  group.set_federation(request.federation());
  group.set_name(task.name());
  v1::Settings& settings = *group.mutable_settings() = task.settings();
  if (settings.join_timeout_ns() <= 0) settings.set_join_timeout_ns(kDefaultJoinTimeout.count());
  if (settings.lock_timeout_ns() <= 0) settings.set_lock_timeout_ns(kDefaultLockTimeout.count());
  LRD_RETURN_IF_ERROR(model::CheckRate(settings.rate()));
  if (settings.silence_timeout_ns() <= 0) {
    settings.set_silence_timeout_ns(kDefaultSilenceTimeout.count());
  }
  if (task.roster_size() > kMaxSeats || task.files_size() > kMaxInputFiles) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a task may have at most ", kMaxSeats, " federate names and ", kMaxInputFiles, " files"));
  }
  for (const v1::InputFile& file : task.files()) LRD_RETURN_IF_ERROR(CheckInputPath(file.path()));
  *group.mutable_files() = task.files();
  group.set_placed(
      std::ranges::all_of(task.roster(), [](const v1::Role& r) { return r.model().empty(); }));
  std::set<std::string> names;
  for (const v1::Role& role : task.roster()) {
    LRD_RETURN_IF_ERROR(model::CheckName("the federate's name", role.name()));
    if (!names.insert(role.name()).second) {
      return absl::InvalidArgumentError(absl::StrCat("two federates are named ", role.name()));
    }
    v1::Seat& seat = *group.add_seats();
    *seat.mutable_role() = role;
    if (!role.model().empty()) seat.mutable_role()->set_launched(true);
    seat.set_incarnation(1);
  }
  for (const v1::Seat& gone : task.finished()) {
    if (gone.state() < v1::Seat::STATE_FINISHED || !names.insert(gone.role().name()).second)
      return absl::InvalidArgumentError(
          absl::StrCat(gone.role().name(), " cannot both have finished and take part"));
    v1::Seat& seat = *group.add_seats() = gone;
    seat.mutable_role()->clear_model();
    seat.clear_node();
    seat.set_exited(true);
  }
  if (std::ranges::none_of(group.seats(), IsAwaited)) {
    return absl::InvalidArgumentError(
        "a task needs a federate that is neither late nor an observer");
  }
  return stored;
}

TaskGroup::TaskGroup(Stored stored, Instant now)
    : stored_(std::move(stored)),
      created_(now),
      elapsed_before_(group().elapsed_ns()),
      abandoned_(group().settings().owned() ? now + kFirstOwnerGrace : kNever),
      stuck_(now) {}

Duration TaskGroup::Elapsed(Instant now) const {
  if (stored_.ended_serial() != 0 || !group().placed()) return Duration(group().elapsed_ns());
  return elapsed_before_ + (now - created_);
}

void TaskGroup::Stamp(Instant now) {
  stored_.mutable_group()->set_elapsed_ns(Elapsed(now).count());
}

void TaskGroup::CountOwner(int change, Instant now) {
  owners_ += change;
  abandoned_ = owners_ == 0 && group().settings().owned() ? now + kOwnerGrace : kNever;
}

std::vector<const v1::Seat*> TaskGroup::Unplaced() const {
  std::vector<const v1::Seat*> seats;
  for (const v1::Seat& seat : group().seats()) {
    if (!seat.role().model().empty() && seat.node().empty() &&
        seat.state() == v1::Seat::STATE_VACANT)
      seats.push_back(&seat);
  }
  return seats;
}

bool TaskGroup::OnPlacement(const absl::StatusOr<std::vector<Placement>>& placements, Instant now) {
  v1::Group& group = *stored_.mutable_group();
  const absl::Status& status = placements.status();
  const v1::Settings::Queueing queueing = group.settings().queueing();
  const bool queues =
      group.placed() || queueing == v1::Settings::QUEUEING_ALWAYS ||
      (queueing == v1::Settings::QUEUEING_FOR_SLOTS && absl::IsResourceExhausted(status));
  if (queues) stuck_ = now;
  if (absl::IsInvalidArgument(status) || (!status.ok() && now >= stuck_ + kPlacementGrace)) {
    Fail(absl::StrCat("it cannot be placed: ", status.message(),
                      absl::IsResourceExhausted(status) ? "; --queue waits for one" : ""));
    return true;
  }
  const bool news = group.missing() != status.message();
  group.set_missing(status.message());
  if (!status.ok()) return news;
  for (const Placement& placement : *placements) {
    v1::Seat& seat = *FindSeat(placement.seat->role().name());
    seat.set_node(placement.node->id());
    seat.set_node_name(placement.node->name());
    seat.set_build(placement.model->build());
    // So that a restart is of the same model.
    seat.mutable_role()->set_version(placement.model->version());
    *seat.mutable_role()->mutable_parameters() = placement.parameters;
  }
  if (!group.placed()) created_ = now;
  group.set_placed(true);
  return true;
}

bool TaskGroup::ForgetNodes(absl::FunctionRef<bool(const std::string&)> has_gone, Instant now) {
  const auto is_member = [](const v1::Seat& seat) {
    return seat.state() == v1::Seat::STATE_READY && !IsObserver(seat);
  };
  auto members = group().seats() | std::views::filter(is_member);
  const bool stranded = !members.empty() && std::ranges::all_of(members, [&](const v1::Seat& seat) {
    return !seat.node().empty() && has_gone(seat.node());
  });
  stranded_ = stranded ? std::min(stranded_, now) : kNever;
  bool changed = false;
  for (v1::Seat& seat : *stored_.mutable_group()->mutable_seats()) {
    if (seat.node().empty() || seat.exited() || !has_gone(seat.node())) continue;
    changed |= seat.state() == v1::Seat::STATE_VACANT || seat.state() == v1::Seat::STATE_FINISHED ||
               seat.suspended();
    seat.set_suspended(false);
    if (seat.state() == v1::Seat::STATE_VACANT) seat.clear_node();
    if (seat.state() == v1::Seat::STATE_FINISHED) seat.set_exited(true);
  }
  return changed;
}

v1::Seat* TaskGroup::FindSeat(const std::string& name) {
  auto& seats = *stored_.mutable_group()->mutable_seats();
  const auto seat = std::ranges::find_if(seats, [&](auto& s) { return s.role().name() == name; });
  return seat == seats.end() ? nullptr : &*seat;
}

absl::StatusOr<v1::Assignment> TaskGroup::Apply(const v1::ApplyRequest& request, Instant now) {
  LRD_RETURN_IF_ERROR(model::CheckName("the federate's name", request.name()));
  if (ended()) {
    return absl::AbortedError(group().error().empty() ? "the run has already finished"
                                                      : "the run failed: " + group().error());
  }
  v1::Seat* seat = FindSeat(request.name());
  if (seat == nullptr) {
    if (group().seats_size() >= kMaxSeats) {
      return absl::ResourceExhaustedError(
          absl::StrCat("a run may have at most ", kMaxSeats, " different federate names"));
    }
    seat = stored_.mutable_group()->add_seats();
    seat->mutable_role()->set_name(request.name());
    seat->mutable_role()->set_count(1);
    seat->mutable_role()->set_late(true);
    seat->set_incarnation(1);
  }
  if (seat->application() != request.application() || seat->state() == v1::Seat::STATE_VACANT) {
    // Users may start their own federates again, whether or not the last try got as far as joining.
    const bool free = seat->role().launched() ? seat->state() == v1::Seat::STATE_VACANT
                                              : seat->state() != v1::Seat::STATE_READY;
    if (!free && seat->state() > v1::Seat::STATE_READY) {
      return absl::AlreadyExistsError(
          absl::StrCat("the name ", request.name(), " was that of a federate that ",
                       group().federation(), " started itself, and cannot be used again"));
    }
    if (!free) {
      return absl::AlreadyExistsError(
          absl::StrCat("the name ", request.name(), " is taken in ", group().federation()));
    }
    if (!HasYetToJoin(*seat)) {
      seat->set_incarnation(seat->incarnation() + 1);
      restarted_[request.name()] = now;
    }
    seat->set_state(v1::Seat::STATE_APPLIED);
    seat->set_application(request.application());
    if (request.observer()) seat->mutable_role()->mutable_terms()->set_observer(true);
  }
  if (group().phase() == v1::Group::PHASE_ANNOUNCED) {
    stored_.mutable_group()->set_phase(v1::Group::PHASE_STARTING);
  }
  v1::Assignment assignment;
  assignment.set_federation(group().federation());
  *assignment.mutable_settings() = group().settings();
  *assignment.mutable_role() = seat->role();
  assignment.set_incarnation(seat->incarnation());
  assignment.set_save_round(
      std::max({group().checkpoint().round(), group().failed_save().round(),
                stored_.save_reports().empty() ? 0 : stored_.save_reports(0).round()}));
  return assignment;
}

void TaskGroup::Finish(const v1::FinishRequest& request) {
  v1::Seat* seat = FindSeat(request.name());
  if (seat == nullptr || seat->incarnation() != request.incarnation() ||
      seat->state() == v1::Seat::STATE_LOST) {
    return;
  }
  seat->set_state(v1::Seat::STATE_FINISHED);
  *seat->mutable_outcome() = request.outcome();
}

void TaskGroup::OnSave(const v1::SaveReport& report) { AddSaveReport(report, stored_); }

InputFiles TaskGroup::Files() const {
  InputFiles files = group().files();
  files.MergeFrom(group().settings().fom());
  files.MergeFrom(group().checkpoint().parts());
  for (const v1::SaveReport& report : stored_.save_reports()) *files.Add() = report.part();
  for (const v1::Seat& seat : group().seats()) {
    if (seat.role().has_saved() && HasYetToJoin(seat)) *files.Add() = seat.role().saved();
  }
  return files;
}

void TaskGroup::OnProcess(const v1::ProcessReport& report, Instant now) {
  v1::Seat* seat = FindSeat(report.name());
  if (seat == nullptr || seat->incarnation() != report.incarnation() ||
      seat->node() != report.node())
    return;
  seat->set_suspended(report.event() == v1::ProcessReport::EVENT_SUSPENDED);
  if (report.event() == v1::ProcessReport::EVENT_CONTINUED) restarted_[report.name()] = now;
  if (report.event() != v1::ProcessReport::EVENT_EXITED) return;
  seat->set_exited(true);
  if (!report.failure().empty()) {
    const bool resigned = seat->state() == v1::Seat::STATE_FINISHED;
    Lose(*seat, report.failure() + (resigned ? " after resigning" : ""), now);
  } else if (seat->state() != v1::Seat::STATE_FINISHED) {
    Lose(*seat,
         seat->state() == v1::Seat::STATE_VACANT ? "it exited without joining"
                                                 : "it exited without resigning",
         now);
  }
}

void TaskGroup::OnView(const v1::View& view, Instant now) {
  view_ = view;
  std::map<std::string_view, v1::Seat*> seats;
  for (v1::Seat& seat : *stored_.mutable_group()->mutable_seats())
    seats[seat.role().name()] = &seat;
  const auto seat_of = [&](const auto& entry) -> v1::Seat* {
    const auto found = seats.find(entry.name());
    return found != seats.end() && found->second->incarnation() == entry.incarnation()
               ? found->second
               : nullptr;
  };
  for (const v1::Member& member : view.members()) {
    v1::Seat* seat = seat_of(member);
    if (seat != nullptr && HasYetToJoin(*seat)) seat->set_state(v1::Seat::STATE_READY);
  }
  for (const v1::Loss& loss : view.losses()) {
    if (v1::Seat* seat = seat_of(loss)) Lose(*seat, loss.reason(), now);
  }
  if (!view.error().empty()) Fail(view.error());
}

void TaskGroup::Lose(v1::Seat& seat, const std::string& reason, Instant now) {
  // Once the run has failed, the others end because of that, and are not to blame.
  if (group().phase() == v1::Group::PHASE_FAILED || seat.state() == v1::Seat::STATE_LOST) return;
  const bool finished = seat.state() == v1::Seat::STATE_FINISHED;
  seat.set_state(v1::Seat::STATE_LOST);
  seat.set_error(model::AsUtf8(reason));
  const std::string& name = seat.role().name();
  const v1::LossPolicy policy = seat.role().terms().on_loss();
  if (IsDispensable(seat) || policy == v1::LOSS_POLICY_CONTINUE) return;
  if (policy != v1::LOSS_POLICY_RESTART || finished) {
    Fail(absl::StrCat(name, " was lost: ", reason));
  } else if (seat.incarnation() > kMaxRestarts) {
    const std::string& first = first_losses_.try_emplace(name, reason).first->second;
    Fail(absl::StrCat(name, " was lost again after ", kMaxRestarts, " restarts: ", reason,
                      first == reason ? "" : "; the first time, " + first));
  } else {
    first_losses_.try_emplace(name, reason);
    seat.set_state(v1::Seat::STATE_VACANT);
    seat.set_incarnation(seat.incarnation() + 1);
    seat.set_exited(false);
    seat.clear_node();
    seat.set_suspended(false);
    restarted_[name] = now;
  }
}

void TaskGroup::Fail(const std::string& error) {
  if (ended()) return;
  stored_.mutable_group()->set_phase(v1::Group::PHASE_FAILED);
  stored_.mutable_group()->set_error(model::AsUtf8(error));
}

void TaskGroup::Stop(const std::string& reason) {
  if (!ended()) stored_.mutable_group()->set_stopped(true);
  Fail(reason);
}

void TaskGroup::CheckLimits(Instant now) {
  if (now >= abandoned_) Fail("the lrd run that started it has gone");
  // The registry needs a witness to evict, and none is left.
  if (now >= After(stranded_, Duration(group().settings().silence_timeout_ns())))
    Fail("the nodes of all of its federates have gone");
  const Duration limit(group().settings().time_limit_ns());
  if (ended() || limit <= Duration(0) || Elapsed(now) < limit) return;
  stored_.mutable_group()->set_timed_out(true);
  Fail(absl::StrCat("it took longer than its time limit of ", model::FormatTime(limit)));
}

void TaskGroup::Advance(Instant now) {
  SettleCheckpoint(stored_);
  CheckLimits(now);
  // Without a view, a federate that seems not to have joined may well have.
  if (ended() || !view_ || !group().placed()) return;
  const Duration timeout(group().settings().join_timeout_ns());
  for (v1::Seat& seat : *stored_.mutable_group()->mutable_seats()) {
    if (!IsAwaited(seat) || seat.role().terms().external() || seat.suspended()) continue;
    const auto restart = restarted_.find(seat.role().name());
    if (now - (restart == restarted_.end() ? created_ : restart->second) < timeout) continue;
    Lose(seat,
         absl::StrCat(
             seat.state() == v1::Seat::STATE_VACANT ? "it did not join"
                                                    : "it connected but did not start",
             " within ", model::FormatTime(timeout), " (join_timeout)",
             seat.node().empty() && !group().missing().empty() ? ": " + group().missing() : ""),
         now);
  }
  if (group().phase() < v1::Group::PHASE_RUNNING) MaybeStart(now);
  if (group().phase() == v1::Group::PHASE_RUNNING) MaybeFinish();
}

void TaskGroup::MaybeStart(Instant now) {
  if (std::ranges::any_of(group().seats(), IsAwaited)) return;
  observers_deadline_ = std::min(observers_deadline_, now + kObserverGrace);
  for (const v1::Seat& seat : group().seats()) {
    if (!HasYetToJoin(seat) || seat.role().late()) continue;
    if (seat.role().terms().external() || now < observers_deadline_) return;
  }
  stored_.mutable_group()->set_phase(v1::Group::PHASE_RUNNING);
}

void TaskGroup::MaybeFinish() {
  for (const v1::Seat& seat : group().seats()) {
    if (IsObserver(seat)) continue;
    // A process can still fail after it has resigned.
    const bool running =
        seat.state() == v1::Seat::STATE_FINISHED && seat.role().launched() && !seat.exited();
    if (running || IsAwaited(seat) || seat.state() == v1::Seat::STATE_READY) return;
  }
  // A host may die between a member's handing in its results and its leaving.
  const auto is_over = [&](const v1::Member& member) {
    const v1::Seat* seat = FindSeat(member.name());
    return member.terms().observer() ||
           (seat != nullptr && seat->state() == v1::Seat::STATE_FINISHED && seat->exited());
  };
  if (!std::ranges::all_of(view_->members(), is_over)) return;
  const auto finished = [](const v1::Seat& seat) {
    return !IsObserver(seat) && seat.state() == v1::Seat::STATE_FINISHED;
  };
  if (std::ranges::none_of(group().seats(), finished)) return Fail("every federate was lost");
  stored_.mutable_group()->set_phase(v1::Group::PHASE_FINISHED);
}

TaskGroup::Orders TaskGroup::PendingOrders() const {
  Orders orders;
  if (!view_ || view_->closed()) return orders;
  const std::string& id = group().federation();
  if (ended()) {
    orders.close.emplace().set_federation(id);
    orders.close->set_error(group().error());
    return orders;
  }
  std::map<std::string_view, const v1::Seat*> seats;
  for (const v1::Seat& seat : group().seats()) seats[seat.role().name()] = &seat;
  uint32_t beacon_sender = 0;
  for (const v1::Member& member : view_->members()) {
    if (!seats.contains(member.name())) continue;
    const v1::Seat& seat = *seats[member.name()];
    const bool superseded = member.incarnation() < seat.incarnation() && !seat.error().empty();
    if (superseded || seat.state() == v1::Seat::STATE_LOST) {
      v1::EvictRequest& eviction = orders.evictions.emplace_back();
      eviction.set_federation(id);
      eviction.set_name(member.name());
      eviction.set_incarnation(member.incarnation());
      eviction.set_reason(seat.error());
      continue;
    }
    if (member.suspended() != seat.suspended()) {
      v1::SetSuspendedRequest& suspension = orders.suspensions.emplace_back();
      suspension.set_federation(id);
      suspension.set_name(member.name());
      suspension.set_suspended(seat.suspended());
    }
    // One in a debugger is the last choice.
    const bool steady = !IsObserver(seat) && !seat.role().terms().external();
    if (beacon_sender == 0 && steady) beacon_sender = member.id();
  }
  if (group().phase() == v1::Group::PHASE_RUNNING && !view_->started()) {
    orders.start.emplace().set_federation(id);
    orders.start->set_beacon_sender(beacon_sender);
  }
  return orders;
}

}  // namespace lrd::services
