#include "cli/checkpoint_file.h"

#include <unistd.h>

#include <filesystem>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/text.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

constexpr std::string_view kMagic = "LRD checkpoint ";
constexpr size_t kMaxFileSize = size_t{1100} << 20;
constexpr size_t kHashSize = 32;

absl::StatusOr<bool> HasMagic(const std::string& path) {
  bool found = false;
  LRD_RETURN_IF_ERROR(net::ReadBlocks(path, [&](std::string_view block) {
    found = block.starts_with(kMagic);
    return false;
  }));
  return found;
}

// Whatever the files are called, and in whichever order they are given.
std::set<std::string> PiecesOf(const auto& files) {
  std::set<std::string> hashes;
  for (const v1::InputFile& file : files) hashes.insert(file.chunks().begin(), file.chunks().end());
  return hashes;
}

absl::Status CheckFits(const std::string& path, const v1::StoredCheckpoint& stored,
                       const v1::Task& task) {
  const auto refuse = [&](const auto&... why) {
    return absl::InvalidArgumentError(absl::StrCat(path, why...));
  };
  const Duration time(stored.checkpoint().time_ns());
  if (stored.name() != task.name())
    return refuse(" is of the federation ", stored.name(), ", not of ", task.name());
  if (PiecesOf(stored.fom()) != PiecesOf(task.settings().fom())) {
    std::vector<std::string> names;
    for (const v1::InputFile& file : stored.fom()) names.push_back(file.path());
    return refuse(" is of a run with ",
                  names.empty()
                      ? "no object model"
                      : "another object model: " + model::ListNames(names) + " as it was then",
                  "; its values could not be read by this one");
  }
  if (task.settings().trace() && !stored.traced())
    return refuse(" is of a run without --trace, so the trace cannot go on from it");
  if (task.settings().has_until_ns() && Duration(task.settings().until_ns()) < time)
    return refuse(" was taken at ", model::FormatTime(time), ", after the end of this run");
  for (const v1::InputFile& part : stored.checkpoint().parts()) {
    const auto role = std::ranges::find(task.roster(), part.path(), &v1::Role::name);
    if (role == task.roster().end() || role->terms().observer())
      return refuse(" has the federate ", part.path(),
                    ", which the federation file lacks; add it there");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckCheckpointPath(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  if (access(folder.c_str(), W_OK) != 0)
    return absl::InvalidArgumentError(
        absl::ErrnoToStatus(errno, "cannot write a checkpoint in " + folder.string()).message());
  if (std::error_code ignored;
      !std::filesystem::exists(path, ignored) || HasMagic(path).value_or(false))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(path, " is not a checkpoint, and will not be replaced by one"));
}

absl::Status WriteCheckpoint(const std::string& path, const v1::StoredCheckpoint& checkpoint) {
  LRD_RETURN_IF_ERROR(CheckCheckpointPath(path));
  const std::string body = checkpoint.SerializeAsString();
  return net::WriteFile(path,
                        absl::StrCat(kMagic, kCheckpointVersion, "\n", rpc::ChunkHash(body), body));
}

absl::StatusOr<v1::StoredCheckpoint> ReadCheckpoint(const std::string& path) {
  LRD_ASSIGN_OR_RETURN(const bool is_one, HasMagic(path));
  if (!is_one) return absl::InvalidArgumentError(path + " is not an LRD checkpoint");
  LRD_ASSIGN_OR_RETURN(const std::string text, net::ReadFile(path, kMaxFileSize));
  std::string_view rest = std::string_view(text).substr(kMagic.size());
  int version = 0;
  if (absl::SimpleAtoi(rest.substr(0, rest.find('\n')), &version) &&
      version != kCheckpointVersion) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, " has the format ", version, ", and this lrd reads only ", kCheckpointVersion));
  }
  v1::StoredCheckpoint stored;
  if (absl::ConsumePrefix(&rest, absl::StrCat(kCheckpointVersion, "\n")) &&
      rest.size() >= kHashSize && rest.starts_with(rpc::ChunkHash(rest.substr(kHashSize))) &&
      stored.ParseFromString(rest.substr(kHashSize)))
    return stored;
  return absl::InvalidArgumentError(path + " is damaged: it does not match its checksum");
}

absl::Status Restore(const std::string& path, Plan& plan) {
  LRD_ASSIGN_OR_RETURN(v1::StoredCheckpoint stored, ReadCheckpoint(path));
  LRD_RETURN_IF_ERROR(CheckFits(path, stored, plan.task));
  plan.task.mutable_settings()->set_seed(stored.seed());
  auto& roster = *plan.task.mutable_roster();
  for (const v1::InputFile& part : stored.checkpoint().parts()) {
    v1::Role& role = *std::ranges::find(roster, part.path(), &v1::Role::name);
    *role.mutable_saved() = part;
    role.set_late(false);
    // One that was started by hand is waited for.
    if (!role.launched()) role.mutable_terms()->set_external(true);
  }
  for (const v1::Seat& gone : stored.checkpoint().gone()) {
    const auto role = std::ranges::find(roster, gone.role().name(), &v1::Role::name);
    if (role != roster.end()) roster.erase(role);
    *plan.task.add_finished() = gone;
  }
  for (v1::Chunk& chunk : *stored.mutable_chunks())
    (*plan.attachments)[chunk.hash()] = std::move(*chunk.mutable_contents());
  return absl::OkStatus();
}

}  // namespace lrd::cli
