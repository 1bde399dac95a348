#include "federates/recorder/writer.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "federates/recorder/format.h"
#include "federates/recorder/recording.h"
#include "net/status.h"

namespace lrd::recorder {

using Kind = sdk::Call::Kind;

absl::Status CheckNewPath(const std::string& path, bool overwrite) {
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  if (access(folder.c_str(), W_OK) != 0) {
    return absl::InvalidArgumentError(
        absl::ErrnoToStatus(errno, "cannot write a recording in " + folder.string()).message());
  }
  if (std::error_code ignored;
      !std::filesystem::exists(std::filesystem::symlink_status(path, ignored)))
    return absl::OkStatus();
  if (!IsRecording(path))
    return absl::InvalidArgumentError(path +
                                      " is not a recording, and will not be replaced by one");
  if (const net::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
      flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return absl::InvalidArgumentError("another run is recording to " + path);
  if (overwrite) return absl::OkStatus();
  return absl::InvalidArgumentError(path + " holds an earlier recording; --overwrite replaces it");
}

absl::StatusOr<std::unique_ptr<Writer>> Writer::Create(
    const std::string& path, bool overwrite, const v1::Task& task,
    const std::vector<model::FomModule>& modules) {
  LRD_RETURN_IF_ERROR(CheckNewPath(path, overwrite));
  if (overwrite) unlink(path.c_str());
  net::Descriptor claim(open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
  if (!claim.valid()) return absl::ErrnoToStatus(errno, "cannot make " + path);
  flock(claim.get(), LOCK_EX | LOCK_NB);
  // Those of an earlier recording under this name.
  for (const char* ending : {"-wal", "-shm"}) unlink((path + ending).c_str());
  LRD_ASSIGN_OR_RETURN(net::Database database, net::Database::Open(path));
  std::unique_ptr<Writer> writer(new Writer(std::move(claim), std::move(database)));
  LRD_RETURN_IF_ERROR(writer->SetUp(task, modules));
  return writer;
}

absl::Status Writer::SetUp(const v1::Task& task, const std::vector<model::FomModule>& modules) {
  // The file itself says what it is, even if its log is left behind in a copy.
  LRD_RETURN_IF_ERROR(database_.Run(absl::StrCat(
      "PRAGMA page_size = 32768; PRAGMA synchronous = NORMAL; BEGIN; PRAGMA application_id = ",
      kApplicationId, "; PRAGMA user_version = ", kFormatVersion, ";", kTables)));
  LRD_ASSIGN_OR_RETURN(net::Statement run, database_.Prepare("INSERT INTO run VALUES (?)"));
  const std::string serialized = task.SerializeAsString();
  run.BindBlob(1, serialized);
  LRD_RETURN_IF_ERROR(run.Run());
  LRD_ASSIGN_OR_RETURN(net::Statement insert,
                       database_.Prepare("INSERT INTO modules VALUES (?, ?)"));
  for (const model::FomModule& module : modules) {
    insert.BindText(1, module.name);
    insert.BindBlob(2, module.text);
    LRD_RETURN_IF_ERROR(insert.Run());
  }
  LRD_ASSIGN_OR_RETURN(
      insert_, database_.Prepare("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"));
  return database_.Run("COMMIT; PRAGMA journal_mode = WAL; PRAGMA cache_size = -65536; BEGIN");
}

absl::Status Writer::AddFederate(std::string_view name, uint64_t incarnation) {
  federates_[name] = {.next_id = ++incarnations_ << kFederateShift};
  LRD_ASSIGN_OR_RETURN(net::Statement insert,
                       database_.Prepare("INSERT INTO federates VALUES (?, ?, ?)"));
  insert.Bind(1, incarnations_);
  insert.BindText(2, name);
  insert.Bind(3, incarnation);
  return insert.Run();
}

absl::StatusOr<int64_t> Writer::IdOfClass(std::string_view name) {
  const auto [entry, is_new] = classes_.try_emplace(name, classes_.size());
  if (!is_new) return entry->second;
  LRD_ASSIGN_OR_RETURN(net::Statement insert,
                       database_.Prepare("INSERT INTO classes VALUES (?, ?)"));
  insert.Bind(1, entry->second);
  insert.BindText(2, name);
  LRD_RETURN_IF_ERROR(insert.Run());
  return entry->second;
}

absl::Status Writer::Add(std::string_view federate, const sdk::Call& call) {
  if (call.kind == Kind::kJoin) LRD_RETURN_IF_ERROR(AddFederate(federate, call.object));
  const auto found = federates_.find(federate);
  if (found == federates_.end())
    return absl::DataLossError(absl::StrCat("the first calls of ", federate, " never came"));
  Federate& caller = found->second;
  caller.latest.RaiseTo(call.tag);
  caller.gone = call.kind == Kind::kResign || call.kind == Kind::kLost;
  events_ += call.kind < Kind::kJoin;
  LRD_ASSIGN_OR_RETURN(const int64_t class_id, IdOfClass(call.class_name));
  insert_.Bind(1 + kId, caller.next_id++);
  insert_.Bind(1 + kKind, static_cast<int>(call.kind));
  insert_.Bind(1 + kFlags, call.flags);
  insert_.Bind(1 + kTime, call.tag.time.count());
  insert_.Bind(1 + kMicrostep, call.tag.microstep);
  call.clock ? insert_.Bind(1 + kClock, call.clock->count()) : insert_.BindNull(1 + kClock);
  insert_.Bind(1 + kCallback, call.callback);
  insert_.Bind(1 + kObject, call.object);
  insert_.Bind(1 + kClass, class_id);
  insert_.BindText(1 + kName, call.name);
  insert_.BindBlob(1 + kFields, call.fields);
  return insert_.Run();
}

absl::Status Writer::AddLoss(std::string_view federate, Duration promised) {
  const auto found = federates_.find(federate);
  if (found == federates_.end() || found->second.gone) return absl::OkStatus();
  if (promised != model::kForever) found->second.latest.RaiseTo({promised});
  return Add(federate, {.kind = Kind::kLost, .tag = found->second.latest});
}

absl::Status Writer::Commit() {
  // Now and then, so that a copy of the file without its log lacks little.
  const bool fold = commits_++ % 10 == 0;
  return database_.Run(fold ? "COMMIT; PRAGMA wal_checkpoint(PASSIVE); BEGIN" : "COMMIT; BEGIN");
}

absl::Status Writer::Close() {
  LRD_RETURN_IF_ERROR(database_.Run("COMMIT"));
  // While another has it open, this is left to whoever closes it last.
  const absl::Status status = database_.Run("PRAGMA journal_mode = DELETE");
  return absl::IsUnavailable(status) ? absl::OkStatus() : status;
}

bool Writer::is_whole() const {
  return std::ranges::all_of(federates_, [](const auto& entry) { return entry.second.gone; });
}

}  // namespace lrd::recorder
