#include "services/node/catalogue.h"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "model/text.h"
#include "model/yaml.h"
#include "net/status.h"

namespace lrd::services {
namespace {

namespace fs = std::filesystem;
using model::Yaml;
using Type = v1::ParameterType;

constexpr size_t kMaxModels = 1024;

bool IsNumber(const Type& type) {
  return type.kind() == Type::KIND_INTEGER || type.kind() == Type::KIND_NUMBER;
}

Type ReadType(const std::string& name, const Yaml& entry) {
  Type type;
  type.set_name(name);
  entry.Check(model::CheckName("the parameter's name", name));
  if (entry.IsMapping()) entry.Expect({"type", "default", "min", "max", "choices"});
  type.set_kind(
      static_cast<Type::Kind>((entry.IsMapping() ? entry["type"] : entry).Choice(KindNames())));
  if (!entry.IsMapping()) return type;
  constexpr double kMost = std::numeric_limits<double>::max();
  if ((entry.Has("min") || entry.Has("max")) && !IsNumber(type))
    entry.Fail("only an integer or a number has 'min' and 'max'");
  if (entry.Has("min")) type.set_min(entry["min"].Number(-kMost, kMost));
  if (entry.Has("max"))
    type.set_max(entry["max"].Number(type.has_min() ? type.min() : -kMost, kMost));
  if (entry.Has("choices")) {
    const Type unlimited = type;
    for (const Yaml& choice : entry["choices"].List()) {
      type.add_choices(choice.Text());
      choice.Check(CheckValue(unlimited, choice.Text()));
    }
  }
  if (entry.Has("default")) {
    type.set_default_value(entry["default"].Text());
    entry["default"].Check(CheckValue(type, type.default_value()));
  }
  return type;
}

// The model runs in its task's folder, so what lies beside the catalogue needs its full path.
void ResolveArgument(std::string& word, const v1::Model& model, const fs::path& folder,
                     const Yaml& where) {
  for (size_t open = 0; (open = word.find('{', open)) != std::string::npos; ++open) {
    const size_t close = word.find('}', open);
    const std::string name = word.substr(open + 1, close - open - 1);
    if (close == std::string::npos || !model::CheckName("", name).ok() ||
        std::ranges::count(model.parameters(), name, &Type::name) != 0)
      continue;
    where.Fail(
        absl::StrCat("the command has {", name, "}, which is not among the model's 'params'"));
  }
  std::error_code ignored;
  if (word.starts_with("./") || word.starts_with("../")) {
    if (word.find('{') == std::string::npos && !fs::exists(folder / word, ignored))
      where.Fail(absl::StrCat("there is no ", word, " beside this file"));
    word = (folder / word).lexically_normal();
  } else if (word.find('.') != std::string::npos && !word.starts_with('/') &&
             fs::is_regular_file(folder / word, ignored)) {
    where.Fail(absl::StrCat("a model runs in its task's folder; for the ", word,
                            " beside this file, write ./", word,
                            ", and for the task's, use a parameter of type file"));
  }
}

Catalogue::Entry ReadEntry(const Yaml& entry, const fs::path& folder) {
  if (entry.IsMapping() && entry.Has("run"))
    entry.Fail("a model has a 'command', where a federation file has 'run'");
  entry.Expect({"name", "version", "command", "env", "params"});
  v1::Model model;
  model.set_name(entry["name"].Text());
  entry["name"].Check(model::CheckName("the model's name", model.name()));
  model.set_version(entry.Has("version") ? entry["version"].Text() : "1");
  if (entry.Has("version"))
    entry["version"].Check(model::CheckName("the version", model.version()));
  if (entry.Has("params")) {
    for (const auto& [name, type] : entry["params"].Entries())
      *model.add_parameters() = ReadType(name, type);
  }
  Command command = ReadCommand(entry, "command", folder);
  std::set<std::string> recipe;
  for (size_t i = 1; i < command.arguments.size(); ++i) {
    std::string& word = command.arguments[i];
    const std::string written = word;
    ResolveArgument(word, model, folder, entry["command"]);
    if (std::error_code ignored; !word.starts_with('/') || !fs::is_regular_file(word, ignored))
      recipe.insert(absl::StrCat(i, " ", written));
  }
  for (const auto& [name, value] : command.environment)
    recipe.insert(absl::StrCat("$", name, "=", value));
  for (const Type& type : model.parameters()) {
    if (type.has_default_value())
      recipe.insert(absl::StrCat("{", type.name(), "}=", type.default_value()));
  }
  return {std::move(model), std::move(command), absl::StrJoin(recipe, "\n")};
}

}  // namespace

absl::StatusOr<Catalogue> ReadCatalogue(const std::string& path) {
  LRD_ASSIGN_OR_RETURN(const Yaml file, Yaml::Load(path));
  file.Expect({"slots", "labels", "models"});
  Catalogue catalogue;
  if (file.Has("slots")) catalogue.slots = file["slots"].Integer(1, kMaxSlots);
  if (file.Has("labels")) catalogue.labels = ReadLabels(file["labels"]);
  std::set<std::string> names;
  for (const Yaml& entry : file["models"].List()) {
    if (names.size() == kMaxModels)
      entry.Fail(absl::StrCat("a catalogue may have at most ", kMaxModels, " models"));
    if (!file.status().ok()) break;
    const v1::Model& model =
        catalogue.entries.emplace_back(ReadEntry(entry, fs::absolute(path).parent_path())).model;
    const std::string name = ModelName(model.name(), model.version());
    if (!names.insert(name).second)
      entry.Fail(absl::StrCat("the model ", name, " is listed twice"));
  }
  if (names.empty()) file["models"].Fail("'models' needs at least one");
  LRD_RETURN_IF_ERROR(file.status());
  return catalogue;
}

absl::StatusOr<Command> CommandFor(const Catalogue& catalogue, const v1::Job& job,
                                   const InputFiles& files) {
  const auto entry = std::ranges::find_if(catalogue.entries, [&](const Catalogue::Entry& e) {
    return e.model.name() == job.model() && e.model.version() == job.version();
  });
  if (entry == catalogue.entries.end()) {
    return absl::NotFoundError(absl::StrCat("the model ", ModelName(job.model(), job.version()),
                                            " is not in its catalogue"));
  }
  LRD_ASSIGN_OR_RETURN(const Parameters parameters,
                       CompleteParameters(entry->model, job.parameters(), files));
  std::vector<std::pair<std::string, std::string>> replacements;
  for (const Type& type : entry->model.parameters()) {
    const std::string& value = parameters.at(type.name());
    const std::string& place = replacements.emplace_back("{" + type.name() + "}", value).first;
    const auto leads = [&](const std::string& word) { return word.starts_with(place); };
    if (value.starts_with('-') && !IsNumber(type) && type.choices().empty() &&
        std::ranges::any_of(entry->command.arguments, leads)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the parameter '", type.name(),
                       "' begins with '-', and the model would take it for a flag"));
    }
  }
  Command command = entry->command;
  for (size_t i = 1; i < command.arguments.size(); ++i)
    absl::StrReplaceAll(replacements, &command.arguments[i]);
  return command;
}

}  // namespace lrd::services
