#include "cli/progress.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/pace.h"
#include "model/text.h"
#include "proto/groups.h"

namespace lrd::cli {

std::string PhaseName(const v1::Group& group) {
  if (!group.missing().empty() && !group.placed() && !IsOver(group)) return "queued";
  if (group.stopped()) return "stopped";
  constexpr const char* kNames[] = {"announced", "starting", "running", "finished", "failed"};
  return v1::Group::Phase_IsValid(group.phase()) ? kNames[group.phase()] : "unknown";
}

bool IsStale(const v1::MemberReport& report) {
  return Duration(report.age_ns()) > std::chrono::seconds(3);
}

bool IsSilent(const v1::Seat& seat, const v1::MemberReport& report) {
  return IsStale(report) && !seat.suspended();
}

std::string DescribeProgress(const v1::Group& group, const v1::TimeStatus& status) {
  if (!group.missing().empty()) return "waiting for nodes: " + group.missing();
  std::vector<std::string> missing;
  std::vector<std::string> lingering;
  std::vector<std::string> suspended;
  std::map<std::string, const v1::Seat*> running;
  for (const v1::Seat& seat : group.seats()) {
    if (seat.state() < v1::Seat::STATE_READY && !seat.role().late())
      missing.push_back(seat.role().name());
    if (seat.state() == v1::Seat::STATE_FINISHED && seat.role().launched() && !seat.exited()) {
      lingering.push_back(seat.role().name());
    }
    if (seat.state() == v1::Seat::STATE_READY && !seat.role().terms().observer()) {
      running[seat.role().name()] = &seat;
      if (seat.suspended()) suspended.push_back(seat.role().name());
    }
  }
  if (!missing.empty()) return absl::StrCat("waiting for ", model::ListNames(missing), " to join");
  if (running.empty())
    return absl::StrCat("all have resigned; waiting for ", model::ListNames(lingering), " to exit");
  // The run is where its slowest regulator is. Others count only if there is none.
  std::optional<std::pair<bool, int64_t>> slowest;
  std::vector<std::string> silent;
  for (const v1::MemberReport& report : status.reports()) {
    if (!running.contains(report.name())) continue;
    if (IsSilent(*running.at(report.name()), report)) silent.push_back(report.name());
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
  if (!suspended.empty()) absl::StrAppend(&line, "; suspended: ", model::ListNames(suspended));
  if (!silent.empty()) absl::StrAppend(&line, "; no word from ", model::ListNames(silent));
  return line;
}

std::vector<std::string> DescribePaths(const std::vector<v1::MemberReport>& reports) {
  constexpr size_t kMostSentences = 8;
  using Names = std::vector<std::string>;
  std::map<Names, Names> unheard;  // Senders, by those who do not hear them.
  std::map<uint32_t, std::set<std::string>> narrow;
  for (const v1::MemberReport& report : reports) {
    Names deaf(report.no_multicast().begin(), report.no_multicast().end());
    std::ranges::sort(deaf);
    if (!deaf.empty()) unheard[deaf].push_back(report.name());
    for (const auto& [peer, mtu] : report.narrow_paths())
      narrow[mtu].insert(absl::StrCat(report.name(), " to ", peer));
  }
  Names sentences;
  for (const auto& [mtu, paths] : narrow) {
    sentences.push_back(absl::StrCat("the network drops full-sized datagrams from ",
                                     model::ListNames({paths.begin(), paths.end()}),
                                     ", so they use an MTU of ", mtu));
  }
  for (const auto& [deaf, senders] : unheard) {
    sentences.push_back(absl::StrCat("multicast from ", model::ListNames(senders),
                                     " does not reach ", model::ListNames(deaf),
                                     ", so unicast is used instead"));
  }
  sentences.resize(std::min(sentences.size(), kMostSentences));
  return sentences;
}

std::vector<std::string> Narrator::OnGroup(const v1::Group& group) {
  std::vector<std::string> notes;
  if (roster_size_ == 0) roster_size_ = group.seats_size();
  const bool queues =
      group.placed() || group.settings().queueing() == v1::Settings::QUEUEING_ALWAYS;
  if (std::exchange(missing_, group.missing()) != group.missing() && !missing_.empty() && queues) {
    notes.push_back("waiting for nodes: " + missing_);
  }
  for (int index = 0; index < group.seats_size(); ++index) {
    const v1::Seat& seat = group.seats(index);
    const std::string& name = seat.role().name();
    const auto say = [&](const char* kind, const auto&... parts) {
      if (said_.insert(absl::StrCat(kind, " ", name, " ", seat.incarnation())).second)
        notes.push_back(absl::StrCat(parts...));
    };
    if (seat.state() == v1::Seat::STATE_LOST)
      say("lost", "going on without ", name, ": ", seat.error());
    if (seat.incarnation() == 1) {
      if (index >= roster_size_) say("new", name, " is joining, and is not in the federation file");
    } else if (seat.role().terms().on_loss() == v1::LOSS_POLICY_RESTART) {
      say("restart", seat.role().launched() ? "restarting " : "waiting for a restart of ", name,
          ": ", seat.error());
      if (!seat.node().empty()) say("placed", name, " is now on ", seat.node_name());
    }
  }
  return notes;
}

std::vector<std::string> Narrator::OnTime(const v1::TimeStatus& status) {
  std::vector<std::string> notes =
      DescribePaths({status.reports().begin(), status.reports().end()});
  // Members report one by one, so it waits for the picture to settle.
  if (std::exchange(last_paths_, notes) != notes) return {};
  std::erase_if(notes, [&](const std::string& note) { return !said_.insert(note).second; });
  return notes;
}

}  // namespace lrd::cli
