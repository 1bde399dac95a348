#include "cli/pace.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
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

}  // namespace

std::string DescribePace(const v1::Pace& pace) {
  if (pace.changing()) return "changing its pace";
  return pace.paused() ? "paused at " + model::FormatTime(Duration(pace.origin_ns()))
                       : "at rate " + model::FormatRate(pace.rate());
}

absl::Status ChangePace(const std::string& services, const std::string& federation,
                        v1::SetPaceRequest request) {
  LRD_ASSIGN_OR_RETURN(const net::Credential credential, net::LoadCredential(""));
  LRD_ASSIGN_OR_RETURN(const auto client, rpc::Client::Create(services, credential));
  LRD_ASSIGN_OR_RETURN(const v1::Group group, FindRunning(*client, federation));
  request.set_federation(group.federation());
  request.set_task_rate(group.settings().rate());
  LRD_ASSIGN_OR_RETURN(v1::Pace pace, client->Call(&rpc::Time::SetPace, request, Now() + 2s));
  for (const Instant deadline = Now() + 15s; pace.changing() && client->SleepUntil(Now() + 10ms);) {
    if (Now() > deadline) {
      return absl::DeadlineExceededError(
          "not every member has answered; the change takes effect when they have (see `lrd "
          "status`)");
    }
    LRD_ASSIGN_OR_RETURN(
        const v1::TimeStatus status,
        client->Call(&rpc::Time::GetStatus, rpc::Ref(group.federation()), Now() + 2s));
    pace = status.pace();
  }
  absl::PrintF("%s is %s%s\n", group.federation(), DescribePace(pace),
               pace.paused() ? "" : " from " + model::FormatTime(Duration(pace.origin_ns())));
  return absl::OkStatus();
}

}  // namespace lrd::cli
