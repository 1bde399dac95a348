#include "cli/save.h"

#include <chrono>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/checkpoint_file.h"
#include "cli/cluster.h"
#include "cli/json.h"
#include "cli/seats.h"
#include "model/text.h"
#include "net/signals.h"
#include "net/status.h"
#include "proto/client.h"
#include "proto/groups.h"

namespace lrd::cli {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

constexpr Duration kCallTimeout = 5s;
// A join, a loss or a sync point is soon over.
constexpr int kAttempts = 20;

absl::Status Write(rpc::Client& client, const v1::Group& group, const std::string& path) {
  v1::StoredCheckpoint stored;
  stored.set_name(group.name());
  stored.set_seed(group.settings().seed());
  stored.set_traced(group.settings().trace());
  *stored.mutable_fom() = group.settings().fom();
  *stored.mutable_checkpoint() = group.checkpoint();
  for (const v1::InputFile& part : group.checkpoint().parts()) {
    for (const std::string& hash : part.chunks()) {
      v1::Chunk wanted;
      wanted.set_hash(hash);
      LRD_ASSIGN_OR_RETURN(*stored.add_chunks(),
                           client.Call(&rpc::TaskGroups::GetChunk, wanted, Now() + kCallTimeout));
    }
  }
  return WriteCheckpoint(path, stored);
}

std::string WhoIsAwaited(rpc::Client& client, const v1::Group& group) {
  const auto status =
      client.Call(&rpc::Time::GetStatus, rpc::Ref(group.federation()), Now() + kCallTimeout);
  std::vector<v1::MemberReport> reports;
  for (const v1::Seat& seat : group.seats()) {
    if (status.ok() && seat.state() == v1::Seat::STATE_READY && !seat.role().terms().observer())
      reports.push_back(ReportOf(seat, *status));
  }
  std::erase_if(reports, [](const v1::MemberReport& report) { return report.member() == 0; });
  if (reports.empty()) return "";
  const v1::MemberReport& last = *std::ranges::min_element(reports, {}, &v1::MemberReport::time_ns);
  return absl::StrCat("; ", last.name(), " is furthest behind, at ",
                      model::FormatTime(Duration(last.time_ns())));
}

// Returns the group once it has a checkpoint for the request. Fails with ABORTED if its round
// failed.
absl::StatusOr<v1::Group> Await(rpc::Client& client, const v1::SaveRequest& request,
                                net::Signals& signals) {
  Duration patience = 3s;
  for (const Instant began = Now(); client.SleepUntil(Now() + 10ms) && signals.Received() == 0;) {
    LRD_ASSIGN_OR_RETURN(
        v1::Group group,
        client.Call(&rpc::TaskGroups::Find, rpc::Ref(request.federation()), Now() + kCallTimeout));
    if (group.checkpoint().request() >= request.number()) return group;
    if (group.failed_save().request() >= request.number())
      return absl::AbortedError("there is no checkpoint: " + group.failed_save().error());
    if (IsOver(group))
      return absl::FailedPreconditionError("the run ended before it could be saved");
    if (Now() < began + patience) continue;
    patience *= 2;
    absl::FPrintF(stderr, "lrd: waiting for the checkpoint%s\n", WhoIsAwaited(client, group));
  }
  return absl::CancelledError("there is no checkpoint: the command was interrupted");
}

}  // namespace

absl::Status SaveNow(rpc::Client& client, const std::string& federation, std::optional<Duration> at,
                     std::string path, bool json, net::Signals& signals) {
  LRD_ASSIGN_OR_RETURN(const v1::Group running, FindRunning(client, federation));
  if (path.empty()) path = running.name() + ".checkpoint";
  LRD_RETURN_IF_ERROR(CheckCheckpointPath(path));
  v1::SaveRequest request;
  // Otherwise each later joiner would take it for new.
  const absl::Cleanup withdraw = [&] {
    request.set_withdrawn(true);
    client.Call(&rpc::Registry::RequestSave, request, Now() + 1s).IgnoreError();
  };
  absl::StatusOr<v1::Group> group = absl::AbortedError("");
  for (int attempt = 0; attempt < kAttempts && absl::IsAborted(group.status()); ++attempt) {
    if (attempt > 0) client.SleepUntil(Now() + 100ms);
    request.set_federation(running.federation());
    request.set_at_ns(at ? at->count() : -1);
    LRD_ASSIGN_OR_RETURN(const v1::SaveRequest numbered,
                         client.Call(&rpc::Registry::RequestSave, request, Now() + kCallTimeout));
    request.set_number(numbered.number());
    group = Await(client, request, signals);
    if (group.ok() && at && Duration(group->checkpoint().time_ns()) < *at &&
        group->checkpoint().request() > request.number()) {
      group = absl::AbortedError("there is no checkpoint: other saves kept taking its place");
    } else if (at) {
      break;  // The time has passed by now.
    }
  }
  LRD_RETURN_IF_ERROR(group.status());
  const Duration time(group->checkpoint().time_ns());
  if (at && time > *at) {
    return absl::FailedPreconditionError(absl::StrCat("there is no checkpoint: the run had passed ",
                                                      model::FormatTime(*at), ", and is at ",
                                                      model::FormatTime(time)));
  }
  LRD_RETURN_IF_ERROR(Write(client, *group, path));
  if (json) {
    PrintJson({{"id", group->federation()}, {"file", path}, {"time_ns", time.count()}});
  } else {
    absl::PrintF("%s has been saved at %s, in %s\n", group->federation(), model::FormatTime(time),
                 path);
  }
  return absl::OkStatus();
}

std::string CheckpointKeeper::OnGroup(const v1::Group& group) {
  std::string trouble;
  if (const v1::SaveReport& failed = group.failed_save();
      failed.round() > std::max(failed_, group.checkpoint().round())) {
    failed_ = failed.round();
    trouble = absl::StrCat("there is no checkpoint at ",
                           model::FormatTime(Duration(failed.time_ns())), ": ", failed.error());
  }
  if (group.checkpoint().round() <= written_) return trouble;
  const Duration time(group.checkpoint().time_ns());
  const absl::Status status = Write(client_, group, path_);
  // The services still have it when they come back.
  if (!absl::IsUnavailable(status)) written_ = group.checkpoint().round();
  if (!status.ok())
    return absl::StrCat("the checkpoint at ", model::FormatTime(time),
                        " was not written: ", status.message());
  time_ = time;
  return trouble;
}

}  // namespace lrd::cli
