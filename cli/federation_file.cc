#include "cli/federation_file.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/text.h"
#include "model/yaml.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

namespace fs = std::filesystem;
using model::Yaml;

constexpr int kMaxFederates = 1024;
constexpr size_t kMaxParameterBytes = 8 << 20;

bool IsProgram(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

// As a shell in `folder` would find it.
std::string FindProgram(const std::string& name, const fs::path& folder, const Yaml& where) {
  if (name.find('/') != std::string::npos) {
    const fs::path path = (folder / name).lexically_normal();
    if (IsProgram(path)) return path;
    where.Fail(absl::StrCat("cannot run ", path.string(), ": ",
                            access(path.c_str(), F_OK) == 0 ? "it is not an executable file"
                                                            : "there is no such file"));
    return "";
  }
  for (const std::string_view entry :
       absl::StrSplit(net::Environment("PATH"), ':', absl::SkipEmpty())) {
    if (IsProgram(fs::path(entry) / name)) return fs::absolute(fs::path(entry) / name);
  }
  where.Fail(absl::StrCat("there is no program '", name,
                          "' on PATH; for one beside this file, write ./", name));
  return "";
}

Command ReadCommand(const Yaml& entry, const fs::path& folder, bool must_exist) {
  Command command{.folder = folder};
  const Yaml run = entry["run"];
  for (const Yaml& word : run.IsList() ? run.List() : std::vector{run}) {
    command.arguments.push_back(word.Text());
  }
  if (command.arguments.empty()) {
    run.Fail("'run' needs a program");
  } else if (!run.IsList() && command.arguments[0].find(' ') != std::string::npos) {
    run.Fail("write a command with spaces as a list, as in run: [./radar, --fast]");
  } else if (must_exist) {
    command.arguments[0] = FindProgram(command.arguments[0], folder, run);
  }
  if (entry.Has("cwd")) {
    command.folder = (folder / entry["cwd"].Text()).lexically_normal();
    if (std::error_code ignored; !fs::is_directory(command.folder, ignored)) {
      entry["cwd"].Fail(absl::StrCat("there is no folder ", command.folder));
    }
  }
  if (entry.Has("env")) {
    for (const auto& [name, value] : entry["env"].Entries())
      command.environment[name] = value.Text();
  }
  return command;
}

v1::Role ReadRole(const Yaml& entry) {
  v1::Role role;
  role.set_count(entry.Has("count") ? entry["count"].Integer(1, kMaxFederates) : 1);
  role.set_late(entry.Has("late") && entry["late"].Bool());
  role.mutable_terms()->set_observer(entry.Has("observer") && entry["observer"].Bool());
  if (entry.Has("on_loss")) {
    role.mutable_terms()->set_on_loss(
        static_cast<v1::LossPolicy>(entry["on_loss"].Choice({"fail", "continue", "restart"})));
  }
  if (entry.Has("params")) {
    for (const auto& [name, value] : entry["params"].Entries()) {
      (*role.mutable_parameters())[name] = value.Text();
    }
  }
  return role;
}

void ReadSettings(const Yaml& file, v1::Settings& settings) {
  if (file.Has("until")) settings.set_until_ns(file["until"].Time().count());
  if (file.Has("seed")) settings.set_seed(file["seed"].Integer(0, UINT64_MAX));
  if (file.Has("rate")) {
    const absl::StatusOr<double> rate = model::ParseRate(file["rate"].Text());
    file["rate"].Check(rate.status());
    settings.set_rate(rate.value_or(0));
  }
  if (file.Has("on_overrun")) {
    settings.set_on_overrun(static_cast<v1::Settings::OverrunPolicy>(
        file["on_overrun"].Choice({"catch_up", "slip", "fail"})));
  }
  if (file.Has("discipline")) {
    settings.set_discipline(
        static_cast<v1::Settings::Discipline>(file["discipline"].Choice({"default", "thesis"})));
  }
  if (file.Has("lock_bound"))
    settings.set_lock_bound_ns(std::max<int64_t>(file["lock_bound"].Time().count(), 1));
  if (file.Has("transport")) {
    settings.set_transport(static_cast<v1::Transport>(file["transport"].Choice(TransportNames())));
  }
  const auto timeout = [&](const std::string& key) -> int64_t {
    if (!file.Has(key)) return 0;
    const Duration time = file[key].Time();
    if (time < std::chrono::milliseconds(100) || time > std::chrono::hours(1000)) {
      file[key].Fail(absl::StrCat("'", key, "' must be from 100ms to 1000h"));
    }
    return time.count();
  };
  settings.set_lock_timeout_ns(timeout("lock_timeout"));
  settings.set_join_timeout_ns(timeout("join_timeout"));
  settings.set_silence_timeout_ns(timeout("silence_timeout"));
}

}  // namespace

std::vector<std::string> TransportNames() { return {"auto", "multicast", "unicast"}; }

absl::StatusOr<Plan> ReadFederationFile(const std::string& path,
                                        const std::vector<std::string>& external) {
  LRD_ASSIGN_OR_RETURN(const Yaml file, Yaml::Load(path));
  file.Expect({"name", "until", "seed", "rate", "transport", "join_timeout", "silence_timeout",
               "on_overrun", "discipline", "lock_bound", "lock_timeout", "federates"});
  Plan plan;
  plan.task.set_name(file["name"].Text());
  file["name"].Check(model::CheckName("the name", plan.task.name()));
  ReadSettings(file, *plan.task.mutable_settings());

  std::set<std::string> names;
  size_t parameter_bytes = 0;
  for (const Yaml& entry : file["federates"].List()) {
    entry.Expect({"name", "run", "count", "params", "env", "cwd", "on_loss", "observer", "late"});
    v1::Role role = ReadRole(entry);
    const std::string stem = entry["name"].Text();
    if (names.size() + role.count() > kMaxFederates) {
      entry.Fail(absl::StrCat("a federation may have at most ", kMaxFederates, " federates"));
    }
    parameter_bytes += role.ByteSizeLong() * role.count();
    if (parameter_bytes > kMaxParameterBytes) {
      entry.Fail("the parameters of all federates may come to at most 8 MiB");
    }
    for (uint32_t index = 0; index < role.count() && file.status().ok(); ++index) {
      const std::string name = entry.Has("count") ? absl::StrCat(stem, "-", index + 1) : stem;
      entry["name"].Check(model::CheckName("the name", name));
      if (!names.insert(name).second)
        entry["name"].Fail(absl::StrCat("two federates are named ", name));
      const bool is_external = std::ranges::count(external, name) != 0;
      if (entry.Has("run") || !(is_external || role.late())) {
        plan.commands[name] = ReadCommand(entry, fs::absolute(path).parent_path(), !is_external);
      }
      role.set_name(name);
      role.set_index(index);
      role.set_launched(plan.commands.contains(name) && !is_external);
      role.mutable_terms()->set_external(is_external);
      *plan.task.add_roster() = role;
    }
  }
  const auto takes_part = [](const v1::Role& role) {
    return !role.late() && !role.terms().observer();
  };
  if (std::ranges::none_of(plan.task.roster(), takes_part)) {
    file["federates"].Fail("there must be a federate that is neither late nor an observer");
  }
  LRD_RETURN_IF_ERROR(file.status());
  for (const std::string& name : external) {
    if (names.contains(name)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("--external: ", path, " has no federate '", name, "'; did you mean '",
                     model::Nearest(name, {names.begin(), names.end()}), "'?"));
  }
  return plan;
}

}  // namespace lrd::cli
