#include "services/time/timeline.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/tag.h"

namespace lrd::services {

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

void Timeline::Report(const v1::MemberReport& report, Instant now) {
  auto& newest = reports_[report.name()];
  if (report.member() >= newest.first.member()) newest = {report, now};
}

v1::TimeStatus Timeline::Status(Instant now) const {
  v1::TimeStatus status;
  *status.mutable_admissions() = stored_.admissions();
  for (const auto& [name, newest] : reports_) {
    (*status.add_reports() = newest.first).set_age_ns((now - newest.second).count());
  }
  return status;
}

}  // namespace lrd::services
