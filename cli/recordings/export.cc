#include "cli/recordings/export.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/csv.h"
#include "cli/recordings/events.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

using recorder::Event;
using recorder::Recording;

// As many as a spreadsheet has.
constexpr size_t kMaxColumns = 16'384;
constexpr std::string_view kFixedColumns[] = {"time_ns",  "microstep", "timestamped",
                                              "clock_ns", "sender",    "kind",
                                              "class",    "object",    "object_id"};
constexpr std::string_view kOccasionalColumns[] = {"region", "to", "attributes"};

struct Selection {
  Names classes;
  Names federates;
  Time from{0};
  Time until = kForever;
};

absl::StatusOr<Selection> Select(const Recording& recording, const ExportOptions& options) {
  Selection selection;
  LRD_ASSIGN_OR_RETURN(selection.federates, FindFederates(recording, options.federates));
  if (options.from) {
    LRD_ASSIGN_OR_RETURN(selection.from, model::ParseTime(*options.from));
  }
  if (options.until) {
    LRD_ASSIGN_OR_RETURN(selection.until, model::ParseTime(*options.until));
  }
  if (selection.from > selection.until)
    return absl::InvalidArgumentError("--from must not be later than --until");
  const std::vector<std::string> known = recording.ClassNames();
  for (const std::string& name : options.classes) {
    selection.classes.insert(name);
    if (recording.schema() != nullptr) {
      LRD_ASSIGN_OR_RETURN(const ClassSchema* head, recording.schema()->Find(name));
      for (const ClassSchema* member : head->family) selection.classes.insert(member->short_name);
    } else if (std::ranges::count(known, name) == 0) {
      return absl::NotFoundError(
          absl::StrCat(recording.path(), " has no class ", model::Suggest(name, known)));
    }
  }
  return selection;
}

absl::Status ForEach(Recording& recording, const Selection& selection,
                     absl::FunctionRef<bool(const Json&)> visit) {
  const auto allows = [](const Names& names, std::string_view name) {
    return names.empty() || names.contains(name);
  };
  return recording.ForEachEvent([&](const Event& event) {
    const Message& m = event.message;
    if (m.time > selection.until) return false;
    if (m.time < selection.from || !allows(selection.classes, m.class_name) ||
        !allows(selection.federates, m.sender))
      return true;
    return visit(EventToJson(event));
  });
}

bool PrintLine(std::string line) {
  line += '\n';
  return std::fwrite(line.data(), 1, line.size(), stdout) == line.size();
}

using CellVisitor = absl::FunctionRef<void(const std::string& column, const Json& value)>;

// Each field of a record has a column of its own.
void VisitValue(const std::string& name, const Json& value, CellVisitor visit) {
  if (!value.is_object()) return visit(name, value);
  for (const auto& [field, part] : value.get_ref<const Json::object_t&>())
    VisitValue(absl::StrCat(name, ".", field), part, visit);
}

void VisitCells(const Json& event, CellVisitor visit) {
  for (const auto& [key, part] : event.get_ref<const Json::object_t&>()) {
    if (key != "values") {
      visit(key, part);
      continue;
    }
    for (const auto& [name, value] : part.get_ref<const Json::object_t&>()) {
      const bool taken =
          name.starts_with("values.") ||
          std::ranges::count(kFixedColumns, name) + std::ranges::count(kOccasionalColumns, name) !=
              0;
      VisitValue(taken ? "values." + name : name, value, visit);
    }
  }
}

absl::Status PrintCsv(Recording& recording, const Selection& selection) {
  absl::flat_hash_map<std::string, size_t> columns;
  std::vector<std::string> cells;
  const auto add = [&](const std::string& name) {
    if (columns.try_emplace(name, cells.size()).second) cells.push_back(CsvField(name));
  };
  for (const std::string_view name : kFixedColumns) add(std::string(name));
  LRD_RETURN_IF_ERROR(ForEach(recording, selection, [&](const Json& event) {
    VisitCells(event, [&](const std::string& name, const Json&) { add(name); });
    return cells.size() <= kMaxColumns;
  }));
  if (cells.size() > kMaxColumns) {
    return absl::InvalidArgumentError(
        absl::StrCat("that would take more than ", kMaxColumns,
                     " columns; choose a --class, or --format jsonl"));
  }
  PrintLine(absl::StrJoin(cells, ","));
  return ForEach(recording, selection, [&](const Json& event) {
    for (std::string& cell : cells) cell.clear();
    VisitCells(event, [&](const std::string& name, const Json& value) {
      cells[columns.at(name)] = CsvField(value);
    });
    return PrintLine(absl::StrJoin(cells, ","));
  });
}

}  // namespace

absl::Status Export(const std::string& path, const ExportOptions& options) {
  LRD_ASSIGN_OR_RETURN(const auto recording, Recording::Open(path));
  LRD_ASSIGN_OR_RETURN(const Selection selection, Select(*recording, options));
  if (!recording->is_whole())
    absl::FPrintF(stderr, "lrd: %s breaks off: its run failed, or is still going\n", path);
  LRD_RETURN_IF_ERROR(options.format == "csv"
                          ? PrintCsv(*recording, selection)
                          : ForEach(*recording, selection,
                                    [](const Json& event) { return PrintLine(JsonText(event)); }));
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot write the output");
}

}  // namespace lrd::cli
