#include "services/input_files.h"

#include <chrono>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::services {
namespace {

namespace fs = std::filesystem;

absl::Status TooMuch(const fs::path& path) {
  return absl::InvalidArgumentError(
      absl::StrCat("with ", path.string(), ", the task's files pass the limit of ", kMaxInputFiles,
                   " files and ", kMaxInputBytes >> 20, " MiB; install large data with the model"));
}

absl::Status List(const fs::path& folder, const std::string& path, std::set<std::string>& files) {
  std::error_code error;
  if (!fs::is_directory(folder / path, error)) {
    files.insert(path);
    return absl::OkStatus();
  }
  for (fs::recursive_directory_iterator
           entry(folder / path, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (entry->is_regular_file(error)) files.insert(entry->path().lexically_relative(folder));
    if (std::ssize(files) > kMaxInputFiles) return TooMuch(folder / path);
  }
  return absl::ErrnoToStatus(error.value(), "cannot read all of " + (folder / path).string());
}

}  // namespace

absl::StatusOr<Inputs> ReadInputs(const fs::path& folder, const std::set<std::string>& paths) {
  std::set<std::string> files;
  for (const std::string& path : paths) LRD_RETURN_IF_ERROR(List(folder, path, files));
  Inputs inputs;
  size_t bytes = 0;
  for (const std::string& path : files) {
    LRD_RETURN_IF_ERROR(CheckInputPath(path));
    std::error_code error;
    const size_t size = fs::file_size(folder / path, error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot read " + (folder / path).string());
    bytes += size;
    if (bytes > kMaxInputBytes || inputs.files.size() == kMaxInputFiles)
      return TooMuch(folder / path);
    LRD_ASSIGN_OR_RETURN(const std::string contents, net::ReadFile(folder / path, kMaxInputBytes));
    *inputs.files.Add() = rpc::CutUp(path, contents, inputs.chunks);
  }
  return inputs;
}

absl::Status TaskFolder::Fill(const InputFiles& files, const Fetch& fetch) {
  for (const v1::InputFile& file : files) LRD_RETURN_IF_ERROR(CheckInputPath(file.path()));
  LRD_RETURN_IF_ERROR(net::MakeFolder(path_));
  // In the past, so that any write changes it.
  const auto stamp = std::chrono::floor<std::chrono::hours>(fs::file_time_type::clock::now()) -
                     std::chrono::hours(1);
  for (const v1::InputFile& file : files) {
    const fs::path path = path_ / file.path();
    LRD_RETURN_IF_ERROR(net::MakeFolder(path.parent_path()));
    std::error_code ignored;
    fs::remove(path, ignored);
    LRD_RETURN_IF_ERROR(net::AppendToFile(path, ""));
    absl::Status status;
    for (int i = 0; i < file.chunks_size() && status.ok(); ++i) {
      const absl::StatusOr<std::string> chunk = fetch(file.chunks(i));
      status = chunk.ok() ? net::AppendToFile(path, *chunk) : chunk.status();
    }
    fs::last_write_time(path, stamp, ignored);
    copies_[path] = stamp;
    LRD_RETURN_IF_ERROR(status);
  }
  return absl::OkStatus();
}

bool TaskFolder::HasOutput() const {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path_, error), end; !error && entry != end;
       entry.increment(error)) {
    const auto copy = copies_.find(entry->path());
    if (!entry->is_directory(error) &&
        (copy == copies_.end() || entry->last_write_time(error) != copy->second))
      return true;
  }
  return false;
}

void TaskFolder::Tidy() {
  std::error_code ignored;
  for (const auto& [path, stamp] : copies_) {
    if (fs::last_write_time(path, ignored) != stamp) continue;
    // A folder goes only once it is empty.
    for (fs::path gone = path; gone != path_ && fs::remove(gone, ignored);)
      gone = gone.parent_path();
  }
  fs::remove(path_, ignored);
}

}  // namespace lrd::services
