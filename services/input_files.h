#ifndef LRD_SERVICES_INPUT_FILES_H_
#define LRD_SERVICES_INPUT_FILES_H_

// The files that travel with a task: how they are read, and how they are laid out again.

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "proto/chunks.h"
#include "services/models.h"

namespace lrd::services {

inline constexpr size_t kMaxInputBytes = 128 << 20;
inline constexpr int kMaxInputFiles = 10'000;

struct Inputs {
  InputFiles files;
  rpc::Chunks chunks;
};

// `paths` are of files, or of folders to take whole, within `folder`.
absl::StatusOr<Inputs> ReadInputs(const std::filesystem::path& folder,
                                  const std::set<std::string>& paths);

// A working folder, with a copy of a task's files in it.
class TaskFolder {
 public:
  using Fetch = std::function<absl::StatusOr<std::string>(const std::string& hash)>;

  explicit TaskFolder(std::filesystem::path path) : path_(std::move(path)) {}

  absl::Status Fill(const InputFiles& files, const Fetch& fetch);
  // Whether it holds a file that is not an unchanged copy.
  bool HasOutput() const;
  // Removes the unchanged copies, and the folder too if that leaves it empty.
  void Tidy();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> copies_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_INPUT_FILES_H_
