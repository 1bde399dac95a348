#include "model/yaml.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "model/text.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::model {
namespace {

std::string Fold(std::string_view key) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(key), {{"-", "_"}});
}

int LineOf(const YAML::Node& node) { return std::max(node.Mark().line, 0) + 1; }

}  // namespace

absl::StatusOr<Yaml> Yaml::Load(const std::string& path) {
  LRD_ASSIGN_OR_RETURN(std::string text, net::ReadFile(path, kMaxFileSize));
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  const auto mistake = [&](int line, std::string_view message) {
    return absl::InvalidArgumentError(absl::StrCat(path, ":", line, ": ", message));
  };
  // Text that was copied from a page often has them, and they look like spaces.
  for (const char* pasted : {":\u00a0", "\n\u00a0"}) {
    if (const size_t at = text.find(pasted); at != std::string::npos) {
      return mistake(1 + std::count(text.data(), text.data() + at + 1, '\n'),
                     "there is a no-break space (U+00A0) where YAML needs a plain one");
    }
  }
  try {
    std::vector<YAML::Node> documents;
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (!document.IsNull()) documents.push_back(document);
    }
    if (documents.empty()) return mistake(1, "the file is empty");
    if (documents.size() > 1) return mistake(LineOf(documents[1]), "a second document starts here");
    return Yaml(std::make_shared<File>(path), documents[0], "the file", LineOf(documents[0]));
  } catch (const YAML::Exception& error) {
    return mistake(
        error.mark.line + 1,
        absl::StrCat("not valid YAML (", error.msg,
                     "); check the brackets and quotes, and indent with spaces, not tabs"));
  }
}

void Yaml::Fail(std::string_view message) const {
  file_->status.Update(
      absl::InvalidArgumentError(absl::StrCat(file_->path, ":", line_, ": ", message)));
}

void Yaml::Check(const absl::Status& status) const {
  if (!status.ok()) Fail(status.message());
}

bool Yaml::Charge(size_t bytes) const {
  file_->bytes_read += bytes + 1;
  if (file_->bytes_read > 64 * kMaxFileSize) Fail("the file's aliases make it too large to read");
  return status().ok();
}

std::vector<std::pair<std::string, Yaml>> Yaml::Entries() const {
  std::vector<std::pair<std::string, Yaml>> entries;
  if (!node_.IsMap() && !node_.IsNull())
    Fail(absl::StrCat(name_, " must be made of 'key: value' pairs"));
  if (!node_.IsMap()) return entries;
  std::set<std::string> seen;
  for (const auto& entry : node_) {
    const std::string key = Yaml(file_, entry.first, "a key", LineOf(entry.first)).Text();
    const Yaml value(file_, entry.second, absl::StrCat("'", key, "'"), LineOf(entry.first));
    if (!seen.insert(key).second) value.Fail(absl::StrCat("'", key, "' is given twice"));
    if (!Charge(16)) return {};
    entries.emplace_back(key, value);
  }
  return entries;
}

void Yaml::Expect(const std::vector<std::string>& keys) const {
  std::set<std::string> seen;
  for (const auto& [key, value] : Entries()) {
    if (std::ranges::count(keys, Fold(key)) == 0) {
      value.Fail(absl::StrCat("unknown key '", key, "'; did you mean '", Nearest(key, keys),
                              "'? The keys here are ", absl::StrJoin(keys, ", ")));
    }
    if (!seen.insert(Fold(key)).second) value.Fail(absl::StrCat("'", key, "' is given twice"));
  }
}

bool Yaml::Has(const std::string& key) const {
  return std::ranges::any_of(Entries(),
                             [&](const auto& entry) { return Fold(entry.first) == key; });
}

Yaml Yaml::operator[](const std::string& key) const {
  for (const auto& [name, value] : Entries()) {
    if (Fold(name) == key) return value;
  }
  Fail(absl::StrCat(name_, " needs '", key, "'"));
  return {file_, YAML::Node(), key, line_};
}

std::vector<Yaml> Yaml::List() const {
  std::vector<Yaml> items;
  if (!IsList()) Fail(absl::StrCat(name_, " must be a list"));
  if (!IsList() || !Charge(16 * node_.size())) return items;
  for (const YAML::Node& item : node_) {
    items.push_back(
        {file_, item, absl::StrCat("an entry of ", name_), item.IsNull() ? line_ : LineOf(item)});
  }
  return items;
}

std::string Yaml::Text() const {
  if (!node_.IsScalar()) {
    Fail(absl::StrCat(name_, node_.IsNull() ? " has no value" : " must be a single value"));
  }
  return node_.IsScalar() && Charge(node_.Scalar().size()) ? node_.Scalar() : "";
}

bool Yaml::Bool() const { return Choice({"false", "true", "no", "yes"}) % 2 == 1; }

double Yaml::Number(double min, double max) const {
  double number = 0;
  if (absl::SimpleAtod(Text(), &number) && number >= min && number <= max) return number;
  Fail(absl::StrCat(name_, " is '", Text(), "', but must be a number from ", min, " to ", max));
  return min;
}

uint64_t Yaml::Integer(uint64_t min, uint64_t max) const {
  uint64_t number = 0;
  if (absl::SimpleAtoi(Text(), &number) && number >= min && number <= max) return number;
  Fail(absl::StrCat(name_, " is '", Text(), "', but must be a whole number from ", min, " to ",
                    max));
  return min;
}

Duration Yaml::Time() const {
  const absl::StatusOr<Duration> time = ParseTime(Text());
  Check(time.status());
  return time.value_or(Duration(0));
}

int Yaml::Choice(const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, Fold(Text()));
  if (found != choices.end()) return found - choices.begin();
  Fail(
      absl::StrCat(name_, " is '", Text(), "', but must be one of ", absl::StrJoin(choices, ", ")));
  return 0;
}

}  // namespace lrd::model
