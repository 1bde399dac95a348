#include "cli/recordings/replay.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/recordings/diff.h"
#include "cli/summary.h"
#include "federates/recorder/stand_in.h"
#include "model/text.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

using recorder::Recording;
using Kind = sdk::Call::Kind;

// Those of the file, and any that joined without being in it.
std::vector<v1::Role> RolesOf(const Recording& recording) {
  std::vector<v1::Role> roles(recording.task().roster().begin(), recording.task().roster().end());
  Names names;
  for (const v1::Role& role : roles) names.insert(role.name());
  for (const auto& [id, member] : recording.members()) {
    if (names.insert(member.name).second) roles.emplace_back().set_name(member.name);
  }
  return roles;
}

v1::Settings SettingsOf(const Recording& recording, rpc::Chunks& attachments) {
  v1::Settings settings = recording.task().settings();
  settings.clear_time_limit_ns();
  settings.clear_checkpoint_every_ns();
  settings.clear_trace();
  settings.clear_fom();
  for (const model::FomModule& module : recording.modules())
    *settings.add_fom() = rpc::CutUp(model::AsUtf8(module.name), module.text, attachments);
  // A run with no end of its own would go on for ever once its stand-ins fall silent.
  const auto members = std::views::values(recording.members());
  if (!settings.has_until_ns() && !recording.is_whole())
    settings.set_until_ns(std::ranges::max(members, {}, &Recording::Member::last).last.count());
  return settings;
}

// Keeps the recorded terms and parameters, and takes from the file only how to start it.
absl::Status MakeLive(v1::Role& role, const v1::Task& from_file, bool external,
                      const std::string& file) {
  role.mutable_terms()->set_external(external);
  if (external) return absl::OkStatus();
  const auto given = std::ranges::find(from_file.roster(), role.name(), &v1::Role::name);
  if (given == from_file.roster().end() || !given->launched()) {
    return absl::InvalidArgumentError(absl::StrCat(
        file.empty() ? "name the federation file, which says" : file + " does not say",
        " how to start ", role.name(), "; or start it yourself, with --external ", role.name()));
  }
  role.set_launched(true);
  role.set_model(given->model());
  role.set_version(given->version());
  *role.mutable_labels() = given->labels();
  return absl::OkStatus();
}

// How much of a crashing federate's last step gets out differs from run to run. But a loss that
// stands after all of its calls, the last of which is at `latest`, stands where it had promised
// that no more would come.
bool MayBeCutOff(const Json& event, const Recording::Member& without_it, Time latest) {
  return !without_it.resigned && !(event.at("timestamped") && latest < without_it.last);
}

// In the federate's own order, which is that in which a debugger would come to them. `twin` is 0 if
// it never started again.
absl::StatusOr<Comparison> CompareIncarnation(Recording& recording, int64_t id, Recording& replayed,
                                              int64_t twin) {
  Time latest{0};
  LRD_ASSIGN_OR_RETURN(Comparison result, Compare(recording.ReadCalls(id), replayed.ReadCalls(twin),
                                                  [&](const recorder::Event& e) {
                                                    if (e.call.kind != Kind::kLost)
                                                      latest = std::max(latest, e.call.tag.time);
                                                    return e.call.kind < Kind::kLost;
                                                  }));
  if (result.first.is_null() == result.second.is_null()) return result;
  const bool excused = result.first.is_null()
                           ? MayBeCutOff(result.second, recording.members().at(id), latest)
                           : twin != 0 && !recording.members().at(id).resigned &&
                                 MayBeCutOff(result.first, replayed.members().at(twin), latest);
  return excused ? Comparison{result.alike} : result;
}

absl::StatusOr<Comparison> CompareCalls(Recording& recording, Recording& replayed,
                                        const Names& live) {
  std::map<std::pair<std::string, uint32_t>, int64_t> ids;
  for (const auto& [id, member] : replayed.members()) ids[{member.name, member.incarnation}] = id;
  std::map<int64_t, Comparison> differences;  // By time.
  std::map<std::string, uint64_t> before;  // The events of earlier incarnations, and their losses.
  uint64_t alike = 0;
  for (const auto& [id, member] : recording.members()) {
    if (!live.contains(member.name)) continue;
    LRD_ASSIGN_OR_RETURN(
        Comparison each,
        CompareIncarnation(recording, id, replayed, ids[{member.name, member.incarnation}]));
    alike += each.alike;
    each.alike += before[member.name];
    before[member.name] = each.alike + 1;
    if (!each.same())
      differences.emplace((each.first.is_null() ? each.second : each.first).at("time_ns"), each);
  }
  return differences.empty() ? Comparison{alike} : differences.begin()->second;
}

}  // namespace

absl::StatusOr<Replay> PlanReplay(const Recording& recording, const ReplayOptions& options) {
  const std::vector<v1::Role> roles = RolesOf(recording);
  if (std::ranges::any_of(roles, &v1::Role::has_saved))
    return absl::InvalidArgumentError(recording.path() +
                                      " begins at a checkpoint, and so cannot be replayed");
  if (recording.members().empty())
    return absl::InvalidArgumentError(recording.path() + " is of a run that never started");
  LRD_ASSIGN_OR_RETURN(const Names live, FindFederates(recording, options.live));
  LRD_ASSIGN_OR_RETURN(const Names stand_ins, FindFederates(recording, options.stand_ins));
  LRD_ASSIGN_OR_RETURN(const Names external, FindFederates(recording, options.external));
  Replay replay;
  Plan& plan = replay.plan;
  if (!options.federation_file.empty()) {
    LRD_ASSIGN_OR_RETURN(
        plan, ReadFederationFile(options.federation_file, {external.begin(), external.end()}));
  }
  const v1::Task from_file = std::exchange(plan.task, {});
  plan.task.set_name(recording.task().name());
  plan.attachments->clear();
  *plan.task.mutable_settings() = SettingsOf(recording, *plan.attachments);
  Names took_part;
  for (const auto& [id, member] : recording.members()) took_part.insert(member.name);
  for (v1::Role role : roles) {
    const std::string name = role.name();
    const bool by_default =
        !stand_ins.empty() && !stand_ins.contains(name) && !role.late() && !role.terms().observer();
    role.clear_model();
    role.clear_launched();
    role.set_late(false);
    if (live.contains(name) || external.contains(name) ||
        (by_default && took_part.contains(name))) {
      LRD_RETURN_IF_ERROR(
          MakeLive(role, from_file, external.contains(name), options.federation_file));
      replay.live.insert(name);
    } else if (took_part.contains(name)) {
      role.set_launched(true);
      role.clear_parameters();
      role.mutable_terms()->set_external(false);
      plan.commands[name] = {.arguments = {std::filesystem::read_symlink("/proc/self/exe"),
                                           "stand-in", std::filesystem::absolute(recording.path())},
                             .folder = "."};
    } else {
      continue;
    }
    plan.entries.emplace(name, name);
    *plan.task.add_roster() = std::move(role);
  }
  return replay;
}

absl::StatusOr<int> JudgeReplay(Recording& recording, const std::string& again, const Names& live,
                                const RunRecord& run, bool json, const RunOptions& to) {
  if (live.empty() || run.signal != 0 || !run.recorded) return PrintSummary(run, json, to);
  LRD_ASSIGN_OR_RETURN(const auto replayed, Recording::Open(again));
  const auto is_live = [&](const auto& entry) { return live.contains(entry.second.name); };
  // If none has started, the summary says why.
  if (std::ranges::none_of(replayed->members(), is_live)) return PrintSummary(run, json, to);
  LRD_ASSIGN_OR_RETURN(const Comparison result, CompareCalls(recording, *replayed, live));
  const bool broke_off = std::ranges::any_of(recording.members(), [&](const auto& entry) {
    return is_live(entry) && !entry.second.resigned;
  });
  const bool finished = run.group.phase() == v1::Group::PHASE_FINISHED;
  const std::string who = model::ListNames({live.begin(), live.end()});
  if (json) {
    Json summary = SummaryJson(run);
    summary["replay"] = result.ToJson();
    PrintJson(summary);
  } else if (PrintSummary(run, json, to); result.same()) {
    absl::FPrintF(to.output, "\n%s sent exactly what is in %s: %d event%s%s\n", who,
                  recording.path(), result.alike, result.alike == 1 ? "" : "s",
                  broke_off ? ", not counting what a crash may have cut off" : "");
  } else {
    absl::FPrintF(
        to.output, "\n%s left the recording (<) at its event %d:\n%s",
        (result.first.is_null() ? result.second : result.first).at("sender").get<std::string>(),
        result.alike + 1, result.Describe());
  }
  return finished && result.same() ? 0 : 1;
}

int RunStandIn(const std::string& path) {
  const auto recording = Recording::Open(path);
  const absl::Status status =
      recording.ok() ? recorder::StandIn(**recording, {.name = net::Environment("LRD_NAME")})
                     : recording.status();
  if (!status.ok()) absl::FPrintF(stderr, "%s\n", status.message());
  return status.ok() ? 0 : 1;
}

}  // namespace lrd::cli
