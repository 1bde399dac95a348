#include "services/node/command.h"

#include <sched.h>
#include <unistd.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/text.h"
#include "model/yaml.h"
#include "net/crypto.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::services {
namespace {

namespace fs = std::filesystem;
using model::Yaml;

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

}  // namespace

Command ReadCommand(const Yaml& entry, const std::string& key, const fs::path& folder,
                    bool must_exist) {
  Command command{.folder = folder};
  const Yaml words = entry[key];
  for (const Yaml& word : words.OneOrMore()) {
    if (word.IsMapping()) word.Fail("put quotes round an argument that has { } or ': ' in it");
    command.arguments.push_back(word.Text());
  }
  if (command.arguments.empty()) {
    words.Fail(absl::StrCat("'", key, "' needs a program"));
  } else if (!words.IsList() && command.arguments[0].find(' ') != std::string::npos) {
    words.Fail(
        absl::StrCat("write a command with spaces as a list, as in ", key, ": [./radar, --fast]"));
  } else if (must_exist) {
    command.arguments[0] = FindProgram(command.arguments[0], folder, words);
  }
  if (entry.Has("env")) {
    for (const auto& [name, value] : entry["env"].Entries())
      command.environment[name] = value.Text();
  }
  return command;
}

absl::StatusOr<std::string> BuildOf(const Command& command, std::string_view recipe) {
  net::Digest digest;
  digest.Add(recipe);
  for (const std::string& word : command.arguments) {
    if (std::error_code ignored; word.starts_with('/') && fs::is_regular_file(word, ignored)) {
      LRD_RETURN_IF_ERROR(net::ReadBlocks(word, [&](std::string_view block) {
        digest.Add(block);
        return true;
      }));
    }
  }
  return absl::BytesToHexString(digest.Bytes().substr(0, 6));
}

std::map<std::string, std::string> FederateEnvironment(const std::string& services,
                                                       const net::Credential& credential,
                                                       const net::Interface& interface) {
  return {{"LRD_SERVICES", services},
          {"LRD_CREDENTIAL", credential.path},
          {"LRD_INTERFACE", interface.given}};
}

int CoreCount() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

absl::Status AddLabel(std::string_view text, Labels& labels) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  labels[parts.first] = text.find('=') == std::string_view::npos ? "true" : parts.second;
  LRD_RETURN_IF_ERROR(model::CheckName("the label", parts.first));
  return model::CheckName("the label's value", labels[parts.first]);
}

Labels ReadLabels(const Yaml& value) {
  Labels labels;
  if (value.IsMapping()) {
    for (const auto& [name, text] : value.Entries())
      text.Check(AddLabel(name + "=" + text.Text(), labels));
  } else {
    for (const Yaml& text : value.OneOrMore()) text.Check(AddLabel(text.Text(), labels));
  }
  return labels;
}

}  // namespace lrd::services
