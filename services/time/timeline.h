#ifndef LRD_SERVICES_TIME_TIMELINE_H_
#define LRD_SERVICES_TIME_TIMELINE_H_

#include <map>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "net/time.h"
#include "proto/stored.pb.h"
#include "proto/time.pb.h"

namespace lrd::services {

// The time service's logic for one federation; proto/time.proto describes the calls.
class Timeline {
 public:
  using Stored = v1::StoredTime;

  explicit Timeline(Stored stored = {}) : stored_(std::move(stored)) {}

  absl::StatusOr<v1::Admission> Admit(const v1::AdmitRequest& request);
  // Sets the first pace, unless there is one.
  absl::Status Open(double task_rate);
  absl::Status SetPace(const v1::SetPaceRequest& request);
  v1::HoldResponse Hold(const v1::HoldRequest& request);
  const v1::Pace& pace() const { return stored_.pace(); }

  // Reports are not stored: members soon send new ones.
  void Report(const v1::MemberReport& report, Instant now);
  v1::TimeStatus Status(Instant now) const;

  const Stored& stored() const { return stored_; }

 private:
  v1::Pace& ChangePace();

  Stored stored_;
  std::map<uint32_t, v1::HoldRequest> holds_;  // By member. They too are sent again.
  std::set<uint32_t> holdouts_;
  std::map<std::string, std::pair<v1::MemberReport, Instant>> reports_;  // By name.
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_TIME_TIMELINE_H_
