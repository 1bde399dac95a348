#include "services/time/timeline.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/tag.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd::services {

// Time for a new pace to reach every member before anything is due by it.
constexpr Duration kNotice = std::chrono::milliseconds(10);

absl::StatusOr<v1::Admission> Timeline::Admit(const v1::AdmitRequest& request) {
  const bool stepping = request.has_step();
  if (request.earliest().ns() < 0 || request.lookahead_ns() < 0 ||
      (stepping && (request.step().ns() <= 0 || request.step().parts() <= 0))) {
    return absl::InvalidArgumentError("times must not be negative, and a step must be positive");
  }
  auto& admissions = *stored_.mutable_admissions();
  const auto known = std::ranges::find(admissions, request.name(), &v1::Admission::name);
  if (known != admissions.end() && known->member() == request.member()) return *known;
  if (known != admissions.end() && known->member() > request.member()) {
    return absl::AbortedError(absl::StrCat("a later ", request.name(), " has been admitted"));
  }

  // A federate starts at the first microstep of an instant, so one that has begun is too late.
  model::Tag start{Duration(request.earliest().ns())};
  if (request.earliest().microstep() != 0) start = start.After(Duration(1));
  if (stepping && !start.IsForever()) {
    const model::StepGrid grid{Duration(request.step().ns()), request.step().parts()};
    start.time = grid.TimeOf(grid.FirstAtOrAfter(start.time));
  }
  v1::Admission& admission = known == admissions.end() ? *admissions.Add() : *known;
  admission.set_member(request.member());
  admission.set_name(request.name());
  admission.set_start_ns(start.time.count());
  admission.set_lookahead_ns(request.lookahead_ns());
  return admission;
}

v1::Pace& Timeline::ChangePace() {
  holds_.clear();
  holdouts_.clear();
  stored_.mutable_pace()->set_number(pace().number() + 1);
  return *stored_.mutable_pace();
}

absl::Status Timeline::Open(double task_rate) {
  LRD_RETURN_IF_ERROR(model::CheckRate(task_rate));
  if (pace().number() != 0) return absl::OkStatus();
  ChangePace().set_rate(task_rate);
  stored_.mutable_pace()->set_changing(task_rate != 0);
  return absl::OkStatus();
}

absl::Status Timeline::SetPace(const v1::SetPaceRequest& request) {
  LRD_RETURN_IF_ERROR(model::CheckRate(request.rate()));
  LRD_RETURN_IF_ERROR(Open(request.task_rate()));
  if (request.has_only_number() && request.only_number() != pace().number())
    return absl::OkStatus();
  const bool slips = !request.has_rate() && !request.has_paused();
  const double rate = request.has_rate() ? request.rate() : pace().rate();
  const bool paused = request.has_paused() ? request.paused() : pace().paused();
  if (!slips && rate == pace().rate() && paused == pace().paused()) return absl::OkStatus();
  v1::Pace& next = ChangePace();
  next.set_rate(rate);
  next.set_paused(paused);
  next.set_changing(true);
  return absl::OkStatus();
}

v1::HoldResponse Timeline::Hold(const v1::HoldRequest& request) {
  v1::HoldResponse response;
  if (!pace().changing() || request.number() != pace().number()) return response;
  holds_[request.member()] = request;
  const auto newest =
      std::ranges::max_element(holds_, {}, [](const auto& hold) { return hold.second.view(); });
  int64_t granted = 0;
  int64_t reached = INT64_MAX;
  int64_t clock = 0;
  for (const uint32_t member : newest->second.members()) {
    const auto hold = holds_.find(member);
    if (hold == holds_.end()) {
      response.add_missing(member);
      continue;
    }
    granted = std::max(granted, hold->second.granted_ns());
    reached = std::min(reached, hold->second.reached_ns());
    clock = std::max(clock, hold->second.clock_ns());
  }
  holdouts_ = {response.missing().begin(), response.missing().end()};
  if (!response.missing().empty()) return response;
  v1::Pace& next = ChangePace();
  next.set_changing(false);
  next.set_origin_ns(std::max(granted, reached));
  next.set_epoch_ns(After(Instant(Duration(clock)), kNotice).time_since_epoch().count());
  return response;
}

void Timeline::Report(const v1::MemberReport& report, Instant now) {
  auto& newest = reports_[report.name()];
  if (report.member() >= newest.first.member()) newest = {report, now};
}

v1::TimeStatus Timeline::Status(Instant now) const {
  v1::TimeStatus status;
  *status.mutable_admissions() = stored_.admissions();
  *status.mutable_pace() = pace();
  for (const auto& [name, newest] : reports_) {
    (*status.add_reports() = newest.first).set_age_ns((now - newest.second).count());
  }
  for (const v1::Admission& admission : stored_.admissions()) {
    if (holdouts_.contains(admission.member())) status.add_holdouts(admission.name());
  }
  return status;
}

}  // namespace lrd::services
