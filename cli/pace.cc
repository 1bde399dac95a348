#include "cli/pace.h"

#include <set>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/json.h"
#include "model/text.h"
#include "net/status.h"
#include "proto/client.h"

namespace lrd::cli {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

absl::StatusOr<v1::Group> FindRunning(rpc::Client& client, const std::string& wanted) {
  LRD_ASSIGN_OR_RETURN(const v1::Groups groups,
                       client.Call(&rpc::TaskGroups::List, v1::Empty(), Now() + 2s));
  std::vector<std::string> running;
  std::vector<v1::Group> matches;
  for (const v1::Group& group : groups.groups()) {
    if (group.phase() >= v1::Group::PHASE_FINISHED) continue;
    running.push_back(group.federation());
    if (wanted.empty() || wanted == group.name() || wanted == group.federation())
      matches.push_back(group);
  }
  if (matches.size() == 1) return matches[0];
  return absl::NotFoundError(running.empty()
                                 ? "no federation is running"
                                 : "give --federation one of " + model::ListNames(running));
}

// Those whom the members say that they are waiting for.
std::string Holdouts(const v1::TimeStatus& status) {
  std::set<std::string> names;
  for (const v1::MemberReport& report : status.reports()) {
    if (absl::StrContains(report.wait_reason(), "pace"))
      names.insert(report.waiting_for().begin(), report.waiting_for().end());
  }
  return names.empty() ? "every member" : model::ListNames({names.begin(), names.end()});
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

absl::Status ChangePace(const std::string& services, const std::string& federation,
                        v1::SetPaceRequest request, bool json) {
  LRD_ASSIGN_OR_RETURN(const net::Credential credential, net::LoadCredential(""));
  LRD_ASSIGN_OR_RETURN(const auto client, rpc::Client::Create(services, credential));
  LRD_ASSIGN_OR_RETURN(const v1::Group group, FindRunning(*client, federation));
  request.set_federation(group.federation());
  request.set_task_rate(group.settings().rate());
  LRD_ASSIGN_OR_RETURN(v1::Pace pace, client->Call(&rpc::Time::SetPace, request, Now() + 2s));
  LRD_RETURN_IF_ERROR(AwaitAgreement(*client, group.federation(), pace));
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
