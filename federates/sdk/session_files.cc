// The object model and checkpoints, on their way from and to the task group manager.

#include <chrono>

#include "absl/strings/str_cat.h"
#include "federates/sdk/session.h"
#include "net/status.h"
#include "proto/client.h"

namespace lrd::sdk {
namespace {

constexpr size_t kMaxPartSize = 256 << 20;
// Room is made at the services soon after each checkpoint.
constexpr Duration kWaitForRoom = std::chrono::seconds(30);

}  // namespace

absl::Status Session::FetchFiles(Duration timeout) {
  std::vector<model::FomModule> modules;
  for (const v1::InputFile& file : assignment_.settings().fom()) {
    LRD_ASSIGN_OR_RETURN(std::string text, client_->Download(file, timeout));
    modules.push_back({file.path(), std::move(text)});
  }
  if (!modules.empty()) {
    LRD_ASSIGN_OR_RETURN(schema_, Schema::Create(modules));
  }
  // A later incarnation joins a run that has moved on.
  if (!assignment_.role().has_saved() || assignment_.incarnation() > 1) return absl::OkStatus();
  LRD_ASSIGN_OR_RETURN(const std::string part,
                       client_->Download(assignment_.role().saved(), timeout));
  if (saved_.emplace().ParseFromString(part)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the checkpoint's part for ", assignment_.role().name(), " cannot be read"));
}

absl::Status Session::UploadPart(const v1::SavedFederate& state, v1::SaveReport& report) {
  if (const size_t size = state.ByteSizeLong(); size > kMaxPartSize) {
    return absl::InvalidArgumentError(
        absl::StrCat("it has ", size >> 20, " MiB to save, and the limit is ", kMaxPartSize >> 20));
  }
  rpc::Chunks chunks;
  *report.mutable_part() = rpc::CutUp(assignment_.role().name(), state.SerializeAsString(), chunks);
  for (const Instant deadline = Now() + kWaitForRoom;;) {
    absl::Status status = client_->Upload(chunks, kForever);
    if (!absl::IsResourceExhausted(status) || Now() >= deadline ||
        !client_->SleepUntil(Now() + kQuickCall))
      return status;
  }
}

void Session::ReportSave(v1::SaveReport report, v1::SavedFederate state) {
  Post([this, report = std::move(report),
        state = std::make_shared<v1::SavedFederate>(std::move(state))]() mutable {
    const absl::Status uploaded =
        report.error().empty() ? UploadPart(*state, report) : absl::OkStatus();
    if (!uploaded.ok())
      report.set_error(absl::StrCat(assignment_.role().name(),
                                    " could not hand in its part: ", uploaded.message()));
    report.set_federation(assignment_.federation());
    const absl::Status status = client_->Call(&rpc::TaskGroups::ReportSave, report).status();
    const Driver::Lock lock = driver_->Acquire();
    driver_->engine().saver().OnReported();
    return status;
  });
}

}  // namespace lrd::sdk
