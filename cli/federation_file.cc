#include "cli/federation_file.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "model/fom_file.h"
#include "model/text.h"
#include "model/yaml.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

namespace fs = std::filesystem;
using model::Yaml;

constexpr size_t kMaxParameterBytes = 8 << 20;

services::Command ReadRun(const Yaml& entry, const fs::path& folder, bool must_exist) {
  services::Command command = services::ReadCommand(entry, "run", folder, must_exist);
  if (entry.Has("cwd")) {
    command.folder = (folder / entry["cwd"].Text()).lexically_normal();
    if (std::error_code ignored; !fs::is_directory(command.folder, ignored)) {
      entry["cwd"].Fail(absl::StrCat("there is no folder ", command.folder));
    }
  }
  return command;
}

void ReadModel(const Yaml& entry, v1::Role& role) {
  const bool has_model = entry.Has("model");
  for (const char* key :
       has_model ? std::vector{"run", "cwd", "env"} : std::vector{"version", "labels"}) {
    if (!entry.Has(key)) continue;
    entry[key].Fail(absl::StrCat(
        "'", key,
        has_model ? "' does not go with 'model': the node's catalogue says how a model runs"
                  : "' is only for a federate with a 'model'"));
  }
  if (!has_model) return;
  role.set_model(entry["model"].Text());
  entry["model"].Check(model::CheckName("the model's name", role.model()));
  if (entry.Has("version")) role.set_version(entry["version"].Text());
  if (entry.Has("labels")) {
    const services::Labels labels = services::ReadLabels(entry["labels"]);
    role.mutable_labels()->insert(labels.begin(), labels.end());
  }
}

void ReadFiles(const Yaml& list, Plan& plan) {
  for (const Yaml& item : list.OneOrMore()) {
    const std::string path = services::PlainPath(item.Text());
    item.Check(services::CheckInputPath(path));
    if (std::error_code ignored; !fs::exists(plan.folder / path, ignored))
      item.Fail(absl::StrCat("there is no ", path, " beside this file"));
    plan.files.insert(path);
  }
}

// The federates get the modules as they were here, so it is here that they are checked.
absl::Status ReadFom(const Yaml& list, Plan& plan) {
  constexpr size_t kMaxModuleSize = 64 << 20;
  std::vector<model::FomModule> modules;
  for (const Yaml& item : list.OneOrMore()) {
    absl::StatusOr<std::string> text = net::ReadFile(plan.folder / item.Text(), kMaxModuleSize);
    item.Check(text.status());
    if (!text.ok()) return absl::OkStatus();
    *plan.task.mutable_settings()->add_fom() =
        rpc::CutUp(model::AsUtf8(item.Text()), *text, *plan.attachments);
    modules.push_back({item.Text(), *std::move(text)});
  }
  return model::ReadObjectModel(modules).status();
}

v1::Role ReadRole(const Yaml& entry) {
  v1::Role role;
  ReadModel(entry, role);
  role.set_count(entry.Has("count") ? entry["count"].Integer(1, kMaxFederates) : 1);
  role.set_late(entry.Has("late") && entry["late"].Bool());
  role.mutable_terms()->set_observer(entry.Has("observer") && entry["observer"].Bool());
  if (entry.Has("on_loss")) {
    role.mutable_terms()->set_on_loss(
        static_cast<v1::LossPolicy>(entry["on_loss"].Choice({"fail", "continue", "restart"})));
  }
  if (entry.Has("on_departure"))
    role.mutable_terms()->set_bequeaths(entry["on_departure"].Choice({"remove", "offer"}) == 1);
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
  if (file.Has("placement")) settings.set_pack(file["placement"].Choice({"spread", "pack"}) == 1);
  const auto timeout = [&](const std::string& key) -> int64_t {
    if (!file.Has(key)) return 0;
    const Duration time = file[key].Time();
    if (time < std::chrono::milliseconds(100) || time > std::chrono::hours(1000)) {
      file[key].Fail(absl::StrCat("'", key, "' must be from 100ms to 1000h"));
    }
    return time.count();
  };
  settings.set_time_limit_ns(timeout("time_limit"));
  settings.set_lock_timeout_ns(timeout("lock_timeout"));
  settings.set_join_timeout_ns(timeout("join_timeout"));
  settings.set_silence_timeout_ns(timeout("silence_timeout"));
}

}  // namespace

std::vector<std::string> TransportNames() { return {"auto", "multicast", "unicast"}; }

v1::Transport TransportOf(const std::string& name) {
  const std::vector<std::string> names = TransportNames();
  return static_cast<v1::Transport>(std::ranges::find(names, name) - names.begin());
}

absl::StatusOr<Plan> ReadFederationFile(const std::string& path,
                                        const std::vector<std::string>& external) {
  LRD_ASSIGN_OR_RETURN(const Yaml file, Yaml::Load(path));
  file.Expect({"name", "until", "seed", "rate", "transport", "join_timeout", "silence_timeout",
               "on_overrun", "discipline", "lock_bound", "lock_timeout", "time_limit", "placement",
               "files", "fom", "federates"});
  Plan plan{.folder = fs::absolute(path).parent_path()};
  plan.has_placement = file.Has("placement");
  if (file.Has("files")) ReadFiles(file["files"], plan);
  plan.task.set_name(file["name"].Text());
  file["name"].Check(model::CheckName("the name", plan.task.name()));
  ReadSettings(file, *plan.task.mutable_settings());

  std::set<std::string> names;
  size_t parameter_bytes = 0;
  for (const Yaml& entry : file["federates"].List()) {
    entry.Expect({"name", "run", "model", "version", "labels", "count", "params", "env", "cwd",
                  "on_loss", "on_departure", "observer", "late"});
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
      if (entry.Has("run")) {
        plan.commands[name] = ReadRun(entry, plan.folder, !is_external);
      } else if (role.model().empty() && !is_external && !role.late()) {
        entry.Fail("a federate needs the key 'run', or 'model'");
      }
      plan.entries[name] = stem;
      role.set_name(name);
      role.set_index(index);
      role.set_launched((entry.Has("run") || entry.Has("model")) && !is_external);
      role.mutable_terms()->set_external(is_external);
      v1::Role& added = *plan.task.add_roster() = role;
      if (is_external) added.clear_model();
    }
  }
  const auto takes_part = [](const v1::Role& role) {
    return !role.late() && !role.terms().observer();
  };
  if (std::ranges::none_of(plan.task.roster(), takes_part)) {
    file["federates"].Fail("there must be a federate that is neither late nor an observer");
  }
  if (file.Has("fom")) LRD_RETURN_IF_ERROR(ReadFom(file["fom"], plan));
  LRD_RETURN_IF_ERROR(file.status());
  for (const std::string& name : external) {
    if (names.contains(name)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("--external: ", path, " has no federate ",
                     model::Suggest(name, {names.begin(), names.end()})));
  }
  return plan;
}

bool Plan::HasModels() const {
  return std::ranges::any_of(task.roster(),
                             [](const v1::Role& role) { return !role.model().empty(); });
}

absl::StatusOr<std::vector<std::string>> SetParameter(Plan& plan, const std::string& target,
                                                      const std::string& value) {
  std::vector<std::string> known;
  std::vector<std::string> places;
  for (v1::Role& role : *plan.task.mutable_roster()) {
    auto& parameters = *role.mutable_parameters();
    for (const auto& [name, old] : parameters)
      known.insert(known.end(), {name, plan.entries.at(role.name()) + "." + name});
    for (const std::string& prefix :
         {std::string(), role.name() + ".", plan.entries.at(role.name()) + "."}) {
      if (prefix.empty() ? !parameters.contains(target)
                         : !target.starts_with(prefix) || target == prefix)
        continue;
      parameters[target.substr(prefix.size())] = value;
      places.push_back(role.name() + "." + target.substr(prefix.size()));
      break;
    }
  }
  if (!places.empty()) return places;
  return absl::InvalidArgumentError(absl::StrCat(
      "'", target, "' is not a parameter in the federation file, nor of the form ",
      plan.task.roster(0).name(), ".NAME",
      known.empty() ? "" : absl::StrCat("; did you mean '", model::Nearest(target, known), "'?")));
}

absl::Status GatherInputs(Plan& plan, std::vector<std::string> words) {
  for (const v1::Role& role : plan.task.roster()) {
    if (role.model().empty()) continue;
    for (const auto& [name, value] : role.parameters()) words.push_back(value);
  }
  std::set<std::string> paths = plan.files;
  for (const std::string& word : words) {
    const std::string path = services::PlainPath(word);
    if (std::error_code ignored;
        services::CheckInputPath(path).ok() && fs::is_regular_file(plan.folder / path, ignored))
      paths.insert(path);
  }
  LRD_ASSIGN_OR_RETURN(services::Inputs inputs, services::ReadInputs(plan.folder, paths));
  plan.inputs = std::make_shared<services::Inputs>(std::move(inputs));
  if (plan.HasModels()) *plan.task.mutable_files() = plan.inputs->files;
  return absl::OkStatus();
}

}  // namespace lrd::cli
