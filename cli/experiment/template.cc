#include "cli/experiment/template.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "net/crypto.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostSweptBytes = 512 << 20;

bool IsFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::set<std::string> SweptValues(const Design& design) {
  std::set<std::string> values;
  for (const Point& point : design.points) {
    for (const auto& [name, value] : point) values.insert(value);
  }
  return values;
}

void AddMessage(const google::protobuf::Message& message, net::Digest& digest) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream out(&stream);
    out.SetSerializationDeterministic(true);
    static_cast<void>(message.SerializeToCodedStream(&out));
  }
  digest.Add(bytes);
}

}  // namespace

absl::StatusOr<Template> Template::Create(Plan plan, const Design& design) {
  std::map<std::string, std::string> sweep_of;
  for (const auto& [name, value] : design.points[0]) {
    LRD_ASSIGN_OR_RETURN(const std::vector<std::string> places, SetParameter(plan, name, ""));
    for (const std::string& place : places) {
      if (sweep_of.emplace(place, name).second) continue;
      return absl::InvalidArgumentError(
          absl::StrCat("--sweep ", sweep_of[place], " and --sweep ", name, " both set ", place));
    }
  }
  Template made;
  made.plan_ = std::move(plan);
  LRD_RETURN_IF_ERROR(made.ReadFiles(design));
  LRD_RETURN_IF_ERROR(made.Describe(design));
  return made;
}

bool Template::RunsBesideTheFile(const std::string& federate) const {
  const auto command = plan_.commands.find(federate);
  return command != plan_.commands.end() && command->second.folder == plan_.folder;
}

std::string Template::Moved(const std::string& word, bool script) const {
  return (script || word.starts_with("../")) && IsFile(plan_.folder / word)
             ? (plan_.folder / word).lexically_normal().string()
             : word;
}

absl::Status Template::ReadFiles(const Design& design) {
  std::vector<std::string> words;
  for (const v1::Role& role : plan_.task.roster()) {
    if (!RunsBesideTheFile(role.name())) continue;
    std::vector<std::string>& arguments = plan_.commands[role.name()].arguments;
    for (size_t i = 1; i < arguments.size(); ++i)
      words.push_back(arguments[i] = Moved(arguments[i], i == 1));
    for (const auto& [name, value] : role.parameters()) words.push_back(value);
  }
  LRD_RETURN_IF_ERROR(GatherInputs(plan_, std::move(words)));
  size_t bytes = 0;
  services::Inputs all = *plan_.inputs;
  for (const std::string& value : SweptValues(design)) {
    const std::string path = services::PlainPath(value);
    if (!services::CheckInputPath(path).ok() || !IsFile(plan_.folder / path) ||
        std::ranges::count(all.files, path, &v1::InputFile::path) != 0)
      continue;
    LRD_ASSIGN_OR_RETURN(services::Inputs one, services::ReadInputs(plan_.folder, {path}));
    swept_files_[value] = one.files[0];
    for (const auto& [hash, contents] : one.chunks) bytes += contents.size();
    if (bytes > kMostSweptBytes)
      return absl::InvalidArgumentError("the swept files may come to at most 512 MiB");
    all.chunks.merge(one.chunks);
  }
  plan_.inputs = std::make_shared<services::Inputs>(std::move(all));
  return absl::OkStatus();
}

absl::Status Template::NoteFile(const fs::path& path) {
  const std::string key = "the file " + path.lexically_proximate(plan_.folder).string();
  if (!IsFile(path) || setup_.contains(key)) return absl::OkStatus();
  LRD_ASSIGN_OR_RETURN(setup_[key], services::BuildOf({{path}}));
  return absl::OkStatus();
}

absl::Status Template::Describe(const Design& design) {
  v1::Task task = plan_.task;
  task.clear_files();
  task.clear_settings();
  const v1::Settings& settings = plan_.task.settings();
  net::Digest federation;
  AddMessage(task, federation);
  federation.Add(absl::StrCat(settings.has_until_ns() ? settings.until_ns() : -1, " ",
                              settings.rate(), " ", settings.on_overrun()));
  std::set<fs::path> folders = {plan_.folder};
  for (const v1::Role& role : task.roster()) {
    const auto found = plan_.commands.find(role.name());
    if (found == plan_.commands.end()) continue;
    const services::Command& command = found->second;
    const fs::path& folder = *folders.insert(command.folder).first;
    federation.Add(folder.lexically_proximate(plan_.folder).string());
    for (const auto& [variable, value] : command.environment)
      federation.Add(absl::StrCat(variable, "=", value));
    for (const std::string& word : command.arguments) {
      federation.Add(
          word.starts_with('/') ? fs::path(word).lexically_proximate(plan_.folder).string() : word);
      LRD_RETURN_IF_ERROR(NoteFile(folder / word));
    }
    for (const auto& [name, value] : role.parameters())
      LRD_RETURN_IF_ERROR(NoteFile(folder / value));
  }
  for (const std::string& value : SweptValues(design)) {
    for (const fs::path& folder : folders) LRD_RETURN_IF_ERROR(NoteFile(folder / value));
  }
  net::Digest inputs;
  for (const v1::InputFile& file : plan_.inputs->files) AddMessage(file, inputs);
  setup_["an input file"] = absl::BytesToHexString(inputs.Bytes());
  net::Digest modules;
  for (const v1::InputFile& file : settings.fom()) AddMessage(file, modules);
  setup_["the object model"] = absl::BytesToHexString(modules.Bytes());
  setup_["the federation"] = absl::BytesToHexString(federation.Bytes());
  Json& swept = setup_["the list of swept parameters"] = Json::array();
  for (const auto& [name, value] : design.points[0]) swept.push_back(name);
  return absl::OkStatus();
}

absl::StatusOr<Plan> Template::For(const Replication& replication, const fs::path& folder) const {
  Plan plan = plan_;
  plan.task.mutable_settings()->set_seed(replication.seed);
  *plan.task.mutable_files() = plan_.inputs->files;
  for (const auto& [name, value] : replication.point) {
    LRD_RETURN_IF_ERROR(SetParameter(plan, name, value).status());
    if (swept_files_.contains(value)) *plan.task.add_files() = swept_files_.at(value);
  }
  for (v1::Role& role : *plan.task.mutable_roster()) {
    if (!RunsBesideTheFile(role.name())) continue;
    for (auto& [name, value] : *role.mutable_parameters()) value = Moved(value);
    plan.commands[role.name()].folder = folder;
  }
  return plan;
}

}  // namespace lrd::cli
