#include "services/models.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd::services {
namespace {

using Type = v1::ParameterType;

constexpr size_t kMaxPathLength = 1024;

bool IsAmong(const std::string& path, const InputFiles& files) {
  return std::ranges::any_of(files, [&, folder = path + "/"](const v1::InputFile& file) {
    return file.path() == path || file.path().starts_with(folder);
  });
}

// What the value should have been; empty if it is right.
std::string Wanted(const Type& type, const std::string& value) {
  int64_t whole = 0;
  double number = 0;
  bool truth = false;
  if (type.kind() == Type::KIND_INTEGER && !absl::SimpleAtoi(value, &whole))
    return "a whole number";
  if (type.kind() == Type::KIND_INTEGER || type.kind() == Type::KIND_NUMBER) {
    if (!absl::SimpleAtod(value, &number) || !std::isfinite(number)) return "a number";
    if (type.has_min() && number < type.min()) return absl::StrCat("at least ", type.min());
    if (type.has_max() && number > type.max()) return absl::StrCat("at most ", type.max());
  }
  if (type.kind() == Type::KIND_BOOL && !absl::SimpleAtob(value, &truth)) return "true or false";
  if (type.kind() == Type::KIND_TIME && !model::ParseTime(value).ok())
    return "a time with a unit, such as 20ms";
  if (type.kind() == Type::KIND_FILE && !CheckInputPath(PlainPath(value)).ok())
    return "a path that stays within the task's folder";
  if (!type.choices().empty() && std::ranges::count(type.choices(), value) == 0) {
    return "one of " + model::ListNames({type.choices().begin(), type.choices().end()});
  }
  return value.find('\0') == std::string::npos ? "" : "text with no zero byte";
}

}  // namespace

std::string PlainPath(const std::string& path) {
  std::string plain = std::filesystem::path(path).lexically_normal();
  if (plain.size() > 1 && plain.ends_with('/')) plain.pop_back();
  return plain;
}

std::vector<std::string> KindNames() {
  return {"text", "integer", "number", "bool", "time", "file"};
}

std::string ModelName(std::string_view name, std::string_view version) {
  return absl::StrCat(name, version.empty() ? "" : " ", version);
}

absl::Status CheckInputPath(std::string_view path) {
  const std::vector<std::string_view> parts = absl::StrSplit(path, '/');
  const auto strays = [](std::string_view part) {
    return part.empty() || part == "." || part == "..";
  };
  if (path.size() <= kMaxPathLength && std::ranges::none_of(parts, strays) &&
      std::ranges::none_of(path, absl::ascii_iscntrl)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the path '", absl::Utf8SafeCEscape(path.substr(0, kMaxPathLength)),
                   "' does not stay within the task's folder"));
}

absl::Status CheckValue(const Type& type, const std::string& value) {
  const std::string wanted = Wanted(type, value);
  if (wanted.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the parameter '", type.name(), "' is '",
                                                 absl::Utf8SafeCEscape(value.substr(0, 200)),
                                                 "', but must be ", wanted));
}

absl::StatusOr<Parameters> CompleteParameters(const v1::Model& model, const Parameters& given,
                                              const InputFiles& files) {
  std::vector<std::string> names;
  for (const Type& type : model.parameters()) names.push_back(type.name());
  const std::string title = "the model " + ModelName(model.name(), model.version());
  for (const auto& [name, value] : given) {
    if (std::ranges::count(names, name) != 0) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        title, " has no parameter '", name, "'",
        names.empty() ? "" : absl::StrCat("; did you mean '", model::Nearest(name, names), "'?")));
  }
  Parameters all = given;
  for (const Type& type : model.parameters()) {
    if (!all.contains(type.name()) && !type.has_default_value()) {
      return absl::InvalidArgumentError(
          absl::StrCat(title, " needs the parameter '", type.name(), "'"));
    }
    const std::string& value = all.try_emplace(type.name(), type.default_value()).first->second;
    LRD_RETURN_IF_ERROR(CheckValue(type, value));
    if (type.kind() == Type::KIND_FILE && !IsAmong(PlainPath(value), files)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the parameter '", type.name(), "' names '", value,
                       "', which is not among the task's files; put it beside the federation file, "
                       "and list it under 'files'"));
    }
  }
  return all;
}

}  // namespace lrd::services
