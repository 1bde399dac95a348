#include "cli/experiment/journal.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/csv.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

namespace fs = std::filesystem;

constexpr char kSetupFile[] = "experiment.json";
constexpr char kRowFile[] = "lrd-result.json";
constexpr const char* kFixedColumns[] = {"status", "error", "lost", "wall_seconds", "trace"};

absl::StatusOr<Json> ReadJson(const fs::path& path) {
  LRD_ASSIGN_OR_RETURN(const std::string text, net::ReadFile(path, 64 << 20));
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object() || !json["format"].is_number()) {
    return absl::DataLossError(
        absl::StrCat(path.string(), " is damaged; remove its folder to run that again"));
  }
  if (json["format"] > Journal::kFormatVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat(path.string(), " has format ", json["format"].dump(),
                     ", and this lrd reads up to ", Journal::kFormatVersion, "; upgrade lrd"));
  }
  return json;
}

absl::Status WriteJson(const fs::path& path, Json json) {
  json["format"] = Journal::kFormatVersion;
  return net::WriteFile(path, json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

auto OrderOf(const Json& row) {
  std::vector<std::pair<double, std::string>> values;
  for (const Json& value : row.at("parameters")) {
    values.emplace_back(AsNumber(value.get<std::string>()).value_or(INFINITY), value);
  }
  return std::pair(values, row.at("seed").get<uint64_t>());
}

}  // namespace

absl::StatusOr<Journal> Journal::Open(const fs::path& folder, Json setup) {
  LRD_RETURN_IF_ERROR(net::MakeFolder(folder));
  Journal journal;
  journal.folder_ = folder;
  journal.lock_ = net::Descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (flock(journal.lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return absl::FailedPreconditionError(
        absl::StrCat("another lrd run is using ", folder.string()));
  }
  std::error_code ignored;
  if (!fs::exists(folder / kSetupFile, ignored) && !fs::is_empty(folder, ignored)) {
    return absl::InvalidArgumentError(
        absl::StrCat(folder.string(),
                     " is not empty, and holds no experiment; choose another folder with --out"));
  }
  if (fs::exists(folder / kSetupFile, ignored)) {
    LRD_ASSIGN_OR_RETURN(const Json before, ReadJson(folder / kSetupFile));
    LRD_RETURN_IF_ERROR(journal.Load());
    for (const auto& [part, value] : before.items()) {
      if (journal.rows_.empty() || setup.emplace(part, Json(value)).first.value() == value)
        continue;
      return absl::InvalidArgumentError(
          absl::StrCat(part, " has changed since the runs in ", folder.string(),
                       "; choose another folder with --out, or remove that one"));
    }
  }
  LRD_RETURN_IF_ERROR(WriteJson(folder / kSetupFile, setup));
  LRD_RETURN_IF_ERROR(journal.Rewrite());
  return journal;
}

absl::Status Journal::Load() {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error)) {
    if (std::error_code ignored; !fs::exists(entry.path() / kRowFile, ignored)) continue;
    LRD_ASSIGN_OR_RETURN(Json row, ReadJson(entry.path() / kRowFile));
    if (!row["seed"].is_number_unsigned() || !row["parameters"].is_object() ||
        !row["status"].is_string() || !row["results"].is_object() ||
        !std::ranges::all_of(row["parameters"], &Json::is_string)) {
      return absl::DataLossError(
          absl::StrCat(entry.path().string(), " is damaged; remove it to run that again"));
    }
    NoteColumns(row);
    rows_[entry.path().filename()] = std::move(row);
  }
  return absl::ErrnoToStatus(error.value(), "cannot read " + folder_.string());
}

const Json* Journal::Find(const Replication& replication) const {
  const auto row = rows_.find(replication.Name());
  return row == rows_.end() ? nullptr : &row->second;
}

absl::StatusOr<fs::path> Journal::Begin(const Replication& replication) const {
  fs::path path = fs::absolute(folder_ / replication.Name());
  std::error_code error;
  fs::remove_all(path, error);
  LRD_RETURN_IF_ERROR(absl::ErrnoToStatus(error.value(), "cannot empty " + path.string()));
  LRD_RETURN_IF_ERROR(net::MakeFolder(path));
  return path;
}

absl::Status Journal::Add(const Replication& replication, Json row) {
  row["seed"] = replication.seed;
  row["parameters"] = Json::object();
  for (const auto& [name, value] : replication.point) row["parameters"][name] = value;
  row = Json::parse(JsonText(row));  // As it will be read.
  LRD_RETURN_IF_ERROR(WriteJson(folder_ / replication.Name() / kRowFile, row));
  const bool wider = NoteColumns(row);
  const Json& added = rows_[replication.Name()] = std::move(row);
  return wider || rows_.size() == 1 ? Rewrite() : net::AppendToFile(csv(), Line(added));
}

bool Journal::NoteColumns(const Json& row) {
  const size_t before = results_.size();
  for (const auto& [name, value] : row.at("results").items()) results_.insert(name);
  return results_.size() != before;
}

std::string Journal::Line(const Json& row) const {
  std::vector<std::string> fields = {CsvField(row.at("seed"))};
  for (const Json& value : row.at("parameters")) fields.push_back(CsvField(value));
  for (const char* column : kFixedColumns) fields.push_back(CsvField(row.value(column, Json())));
  const std::map<std::string, Json> results = row.at("results");
  for (const std::string& name : results_)
    fields.push_back(results.contains(name) ? CsvField(results.at(name)) : "");
  return absl::StrJoin(fields, ",") + "\n";
}

absl::Status Journal::Rewrite() {
  if (rows_.empty()) return absl::OkStatus();
  std::vector<std::string> header = {"seed"};
  for (const auto& [name, value] : rows_.begin()->second.at("parameters").items())
    header.push_back(CsvField("param:" + name));
  header.insert(header.end(), std::begin(kFixedColumns), std::end(kFixedColumns));
  for (const std::string& name : results_) header.push_back(CsvField(name));
  std::map<decltype(OrderOf(Json())), const Json*> in_order;
  for (const auto& [name, row] : rows_) in_order[OrderOf(row)] = &row;
  std::string text = absl::StrJoin(header, ",") + "\n";
  for (const auto& [order, row] : in_order) text += Line(*row);
  return net::WriteFile(csv(), text);
}

}  // namespace lrd::cli
