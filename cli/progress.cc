#include "cli/progress.h"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/pace.h"
#include "model/text.h"

namespace lrd::cli {

bool IsSilent(const v1::MemberReport& report) {
  return Duration(report.age_ns()) > std::chrono::seconds(3);
}

std::string DescribeProgress(const v1::Group& group, const v1::TimeStatus& status) {
  std::vector<std::string> missing;
  std::vector<std::string> lingering;
  std::set<std::string> running;
  for (const v1::Seat& seat : group.seats()) {
    if (seat.state() < v1::Seat::STATE_READY && !seat.role().late())
      missing.push_back(seat.role().name());
    if (seat.state() == v1::Seat::STATE_FINISHED && seat.role().launched() && !seat.exited()) {
      lingering.push_back(seat.role().name());
    }
    if (seat.state() == v1::Seat::STATE_READY && !seat.role().terms().observer())
      running.insert(seat.role().name());
  }
  if (!missing.empty()) return absl::StrCat("waiting for ", model::ListNames(missing), " to join");
  if (running.empty())
    return absl::StrCat("all have resigned; waiting for ", model::ListNames(lingering), " to exit");
  // The run is where its slowest regulator is. Others count only if there is none.
  std::optional<std::pair<bool, int64_t>> slowest;
  std::vector<std::string> silent;
  for (const v1::MemberReport& report : status.reports()) {
    if (!running.contains(report.name())) continue;
    if (IsSilent(report)) silent.push_back(report.name());
    const std::pair rank(!report.regulating(), report.time_ns());
    slowest = std::min(slowest.value_or(rank), rank);
  }
  std::string line =
      absl::StrCat("at ", model::FormatTime(Duration(slowest ? slowest->second : 0)));
  if (group.settings().has_until_ns()) {
    absl::StrAppend(&line, " of ", model::FormatTime(Duration(group.settings().until_ns())));
  }
  if (status.pace().paused() || status.pace().changing())
    absl::StrAppend(&line, "; ", DescribePace(status.pace()));
  if (!silent.empty()) absl::StrAppend(&line, "; no word from ", model::ListNames(silent));
  return line;
}

}  // namespace lrd::cli
