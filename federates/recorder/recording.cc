#include "federates/recorder/recording.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "federates/recorder/format.h"
#include "net/bytes.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::recorder {
namespace {

using Kind = Event::Kind;

absl::Status CheckIsRecording(const std::string& path) {
  constexpr size_t kIdOffset = 68;  // Of the application id in SQLite's header.
  bool found = false;
  LRD_RETURN_IF_ERROR(net::ReadBlocks(path, [&](std::string_view block) {
    found = block.size() > kIdOffset && block.starts_with("SQLite format 3") &&
            __builtin_bswap32(net::ByteReader(block.substr(kIdOffset)).Fixed<uint32_t>()) ==
                kApplicationId;
    return false;
  }));
  return found ? absl::OkStatus() : absl::InvalidArgumentError(path + " is not an LRD recording");
}

}  // namespace

std::string_view KindName(Kind kind) {
  constexpr std::array<std::string_view, 11> kNames = {
      "interaction", "register",       "update",      "remove", "offer", "acquire",
      "transfer",    "request_values", "move_region", "resign", "lost"};
  return static_cast<size_t>(kind) < kNames.size() ? kNames[static_cast<size_t>(kind)] : "other";
}

bool IsRecording(const std::string& path) { return CheckIsRecording(path).ok(); }

absl::StatusOr<std::unique_ptr<Recording>> Recording::Open(const std::string& path) {
  if (const absl::Status status = CheckIsRecording(path); !status.ok())
    return absl::InvalidArgumentError(status.message());
  LRD_ASSIGN_OR_RETURN(net::Database database, net::Database::Open(path));
  std::unique_ptr<Recording> recording(new Recording(path, std::move(database)));
  absl::Status status = recording->Load();
  if (status.ok()) return recording;
  if (access((path + "-wal").c_str(), F_OK) == 0 && access((path + "-shm").c_str(), F_OK) != 0)
    status = absl::UnknownError(absl::StrCat(
        status.message(), "; copy it and its -wal file to a folder that can be written"));
  return recording->Explain(status);
}

absl::Status Recording::Explain(const absl::Status& error) const {
  return absl::InvalidArgumentError(absl::StrCat("cannot read ", path_, ": ", error.message()));
}

absl::Status Recording::ForEachRow(const std::string& sql,
                                   absl::FunctionRef<void(const net::Statement&)> visit) {
  LRD_ASSIGN_OR_RETURN(net::Statement row, database_.Prepare(sql));
  for (;; visit(row)) {
    LRD_ASSIGN_OR_RETURN(const bool more, row.Step());
    if (!more) return absl::OkStatus();
  }
}

absl::Status Recording::Load() {
  // One transaction, for as long as it is open, so that a run that goes on does not show.
  LRD_RETURN_IF_ERROR(database_.Run(
      "PRAGMA busy_timeout = 5000; PRAGMA trusted_schema = OFF; PRAGMA query_only = ON; BEGIN"));
  LRD_ASSIGN_OR_RETURN(const int64_t version, database_.Integer("PRAGMA user_version"));
  if (version > kFormatVersion) {
    return absl::InvalidArgumentError(absl::StrCat(
        "it has format ", version, ", and this lrd reads up to ", kFormatVersion, "; upgrade lrd"));
  }
  using Row = const net::Statement&;
  bool parsed = false;
  LRD_RETURN_IF_ERROR(ForEachRow("SELECT task FROM run",
                                 [&](Row row) { parsed = task_.ParseFromString(row.Bytes(0)); }));
  if (!parsed) return absl::InvalidArgumentError("its settings are damaged");
  LRD_RETURN_IF_ERROR(ForEachRow("SELECT path, text FROM modules ORDER BY rowid", [&](Row row) {
    modules_.push_back({std::string(row.Bytes(0)), std::string(row.Bytes(1))});
  }));
  if (!modules_.empty()) {
    LRD_ASSIGN_OR_RETURN(schema_, sdk::Schema::Create(modules_));
  }
  LRD_RETURN_IF_ERROR(ForEachRow("SELECT id, name FROM classes", [&](Row row) {
    classes_[row.Integer(0)] = {
        std::string(row.Bytes(1)),
        schema_ == nullptr ? nullptr : schema_->Find(row.Bytes(1)).value_or(nullptr)};
  }));
  return ForEachRow(
      absl::Substitute("SELECT f.id, f.name, f.incarnation, first.flags, last.kind, last.time_ns "
                       "FROM federates f JOIN calls first ON first.id = f.id << $0 JOIN calls last "
                       "ON last.id = (SELECT max(id) FROM calls WHERE id < (f.id + 1) << $0)",
                       kFederateShift),
      [&](Row row) {
        const auto last = static_cast<Kind>(row.Integer(4));
        members_[row.Integer(0)] = {.name = std::string(row.Bytes(1)),
                                    .incarnation = static_cast<uint32_t>(row.Integer(2)),
                                    .regulating = (row.Integer(3) & sdk::Call::kTimestamped) != 0,
                                    .constrained = (row.Integer(3) & sdk::Call::kConstrained) != 0,
                                    .gone = last == Kind::kResign || last == Kind::kLost,
                                    .resigned = last == Kind::kResign,
                                    .last = Time(row.Integer(5))};
      });
}

bool Recording::is_whole() const {
  return !members_.empty() &&
         std::ranges::all_of(members_, [](const auto& entry) { return entry.second.gone; });
}

std::vector<std::string> Recording::ClassNames() const {
  std::vector<std::string> names;
  for (const auto& [id, known] : classes_) {
    if (id != 0) names.push_back(known.name);
  }
  return names;
}

absl::StatusOr<Recording::Reader> Recording::ReadEvents() {
  auto rows = database_.Prepare(absl::Substitute(
      "SELECT c.* FROM calls c CROSS JOIN federates f ON f.id = c.id >> $0 WHERE c.kind < $1 "
      "ORDER BY c.time_ns, c.microstep, f.name, c.id",
      kFederateShift, static_cast<int>(Kind::kJoin)));
  if (!rows.ok()) return Explain(rows.status());
  return Reader(this, *std::move(rows));
}

absl::StatusOr<Recording::Reader> Recording::ReadCalls(int64_t member) {
  auto rows = database_.Prepare(absl::Substitute(
      "SELECT * FROM calls WHERE id >= $0 << $1 AND id < ($0 + 1) << $1 ORDER BY id", member,
      kFederateShift));
  if (!rows.ok()) return Explain(rows.status());
  return Reader(this, *std::move(rows));
}

absl::Status Recording::ForEachEvent(absl::FunctionRef<bool(const Event&)> visit) {
  LRD_ASSIGN_OR_RETURN(Reader reader, ReadEvents());
  for (;;) {
    LRD_ASSIGN_OR_RETURN(const Event* event, reader.Next());
    if (event == nullptr || !visit(*event)) return absl::OkStatus();
  }
}

absl::StatusOr<const Event*> Recording::Reader::Next() {
  const absl::StatusOr<bool> more = rows_.Step();
  if (!more.ok()) return recording_->Explain(more.status());
  if (!*more) return nullptr;
  const auto member = recording_->members_.find(rows_.Integer(kId) >> kFederateShift);
  const auto known = recording_->classes_.find(rows_.Integer(kClass));
  if (member == recording_->members_.end() || known == recording_->classes_.end())
    return recording_->Explain(
        absl::DataLossError("a call names a federate or class that it lacks"));
  const sdk::Call& call = event_.call = {
      .kind = static_cast<Kind>(rows_.Integer(kKind)),
      .flags = static_cast<uint8_t>(rows_.Integer(kFlags)),
      .tag = {Time(rows_.Integer(kTime)), static_cast<uint32_t>(rows_.Integer(kMicrostep))},
      .clock = rows_.IsNull(kClock) ? std::nullopt : std::optional(Time(rows_.Integer(kClock))),
      .callback = static_cast<uint64_t>(rows_.Integer(kCallback)),
      .object = static_cast<uint64_t>(rows_.Integer(kObject)),
      .class_name = known->second.name,
      .name = rows_.Bytes(kName),
      .fields = rows_.Bytes(kFields)};
  event_.by_clock = !member->second.regulating && !member->second.constrained;
  const bool is_message = event_.is_message();
  Message& message = event_.message = {
      .kind = is_message ? static_cast<Message::Kind>(call.kind) : Message::Kind::kInteraction,
      .class_name = call.class_name,
      .sender = member->second.name,
      .timestamped = (call.flags & sdk::Call::kTimestamped) != 0,
      .time = call.tag.time,
      .microstep = call.tag.microstep,
      .object = call.object,
      .encoded = call.fields,
      .schema = is_message ? known->second.schema : nullptr};
  if (call.kind >= Kind::kJoin || call.object == 0) return &event_;
  Object& object = objects_[call.object];
  if (call.kind == Kind::kDiscover) object.name = call.name;
  // Its registration is not among these calls, as when that came before a checkpoint.
  if (object.name.empty()) object.name = absl::StrCat(absl::Hex(call.object, absl::kZeroPad16));
  if (is_message) object.class_name = call.class_name;
  message.object_name = object.name;
  message.class_name = object.class_name;
  return &event_;
}

}  // namespace lrd::recorder
