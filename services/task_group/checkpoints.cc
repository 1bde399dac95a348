#include "services/task_group/checkpoints.h"

#include <algorithm>
#include <map>
#include <set>

namespace lrd::services {
namespace {

std::set<std::string> MembersOf(const v1::SaveReport& report) {
  return {report.members().begin(), report.members().end()};
}

void Fail(v1::SaveReport report, const std::string& error, v1::StoredGroup& stored) {
  const v1::SaveReport& last = stored.group().failed_save();
  if (!stored.save_reports().empty() && stored.save_reports(0).round() <= report.round()) {
    report.set_request(std::max(report.request(), stored.save_reports(0).request()));
    if (stored.save_reports(0).round() == report.round()) stored.clear_save_reports();
  }
  if (report.round() <= last.round() && report.request() <= last.request()) return;
  report.set_request(std::max(report.request(), last.request()));
  report.set_error(error);
  report.clear_part();
  *stored.mutable_group()->mutable_failed_save() = std::move(report);
}

}  // namespace

void AddSaveReport(const v1::SaveReport& report, v1::StoredGroup& stored) {
  if (!report.error().empty()) return Fail(report, report.error(), stored);
  if (report.round() <= stored.group().checkpoint().round() ||
      report.round() == stored.group().failed_save().round()) {
    // A repeated call; or else the members have all been replaced, and count afresh.
    if (report.request() > stored.group().checkpoint().request())
      Fail(report, "the members were changing", stored);
    return;
  }
  auto& reports = *stored.mutable_save_reports();
  if (!reports.empty() && reports[0].round() > report.round()) return;
  if (!reports.empty() && reports[0].round() < report.round()) reports.Clear();
  if (!reports.empty() && MembersOf(reports[0]) != MembersOf(report))
    return Fail(report, "the members were changing", stored);
  if (std::ranges::any_of(reports, [&](const v1::SaveReport& r) {
        return r.part().path() == report.part().path();
      }))
    return;
  v1::SaveReport& added = *reports.Add() = report;
  // Each lists them all, and one list is enough.
  if (reports.size() > 1) added.clear_members();
}

void SettleCheckpoint(v1::StoredGroup& stored) {
  if (stored.save_reports().empty()) return;
  const v1::SaveReport& first = stored.save_reports(0);
  const std::set<std::string> members = MembersOf(first);
  std::set<std::string> missing = members;
  std::set<std::string> leaving;
  v1::Checkpoint checkpoint;
  for (const v1::SaveReport& report : stored.save_reports()) {
    missing.erase(report.part().path());
    leaving.insert(report.leaving().begin(), report.leaving().end());
    *checkpoint.add_parts() = report.part();
    checkpoint.set_request(std::max(checkpoint.request(), report.request()));
  }
  bool whole = missing.empty();
  for (const v1::Seat& seat : stored.group().seats()) {
    const std::string& name = seat.role().name();
    if (missing.contains(name) && seat.state() != v1::Seat::STATE_READY)
      return Fail(first, name + " was lost", stored);
    if (members.contains(name) || seat.role().terms().observer()) continue;
    if (seat.state() >= v1::Seat::STATE_FINISHED) *checkpoint.add_gone() = seat;
    // Its results belong to the checkpoint.
    whole &= seat.state() != v1::Seat::STATE_READY || !leaving.contains(name);
  }
  if (!whole) return;
  checkpoint.set_round(first.round());
  checkpoint.set_time_ns(first.time_ns());
  *stored.mutable_group()->mutable_checkpoint() = std::move(checkpoint);
  stored.clear_save_reports();
}

}  // namespace lrd::services
