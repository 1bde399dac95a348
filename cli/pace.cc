#include "cli/pace.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/cluster.h"
#include "cli/json.h"
#include "model/text.h"
#include "net/status.h"
#include "proto/client.h"

namespace lrd::cli {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

std::string Holdouts(const v1::TimeStatus& status) {
  return status.holdouts().empty()
             ? "every member"
             : model::ListNames({status.holdouts().begin(), status.holdouts().end()});
}

absl::Status AwaitAgreement(rpc::Client& client, const std::string& federation, v1::Pace& pace) {
  const Instant began = Now();
  for (bool warned = false; pace.changing() && client.SleepUntil(Now() + 10ms);) {
    const auto status = client.Call(&rpc::Time::GetStatus, rpc::Ref(federation), Now() + 2s);
    if (!status.ok()) {
      return absl::UnavailableError(absl::StrCat(
          "the run may have ended before the pace was agreed: ", status.status().message()));
    }
    pace = status->pace();
    if (pace.changing() && absl::IsNotFound(FindRunning(client, federation).status()))
      return absl::FailedPreconditionError("the run ended before the pace was agreed");
    if (Now() < began + 3s || !pace.changing()) continue;
    const std::string waiting =
        absl::StrCat("waiting for ", Holdouts(*status), " to agree the pace");
    if (Now() > began + 15s)
      return absl::DeadlineExceededError(
          absl::StrCat("still ", waiting, "; the change takes effect then"));
    if (!std::exchange(warned, true)) absl::FPrintF(stderr, "lrd: %s\n", waiting);
  }
  return absl::OkStatus();
}

}  // namespace

std::string DescribePace(const v1::Pace& pace) {
  if (pace.changing()) return "changing its pace";
  return pace.paused() ? "paused at " + model::FormatTime(Duration(pace.origin_ns()))
                       : "at rate " + model::FormatRate(pace.rate());
}

absl::StatusOr<v1::Pace> RequestPace(rpc::Client& client, const v1::Group& group,
                                     v1::SetPaceRequest request) {
  request.set_federation(group.federation());
  request.set_task_rate(group.settings().rate());
  return client.Call(&rpc::Time::SetPace, request, Now() + 2s);
}

absl::Status ChangePace(rpc::Client& client, const std::string& federation,
                        v1::SetPaceRequest request, bool json) {
  LRD_ASSIGN_OR_RETURN(const v1::Group group, FindRunning(client, federation));
  LRD_ASSIGN_OR_RETURN(v1::Pace pace, RequestPace(client, group, std::move(request)));
  LRD_RETURN_IF_ERROR(AwaitAgreement(client, group.federation(), pace));
  if (json) {
    PrintJson({{"id", group.federation()},
               {"paused", pace.paused()},
               {"rate", pace.rate()},
               {"from_ns", pace.origin_ns()}});
  } else {
    absl::PrintF("%s is %s%s\n", group.federation(), DescribePace(pace),
                 pace.paused() ? ", and will resume at rate " + model::FormatRate(pace.rate())
                               : " from " + model::FormatTime(Duration(pace.origin_ns())));
  }
  return absl::OkStatus();
}

}  // namespace lrd::cli
