#include "net/files.h"

#include <fcntl.h>
#include <pwd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "net/descriptor.h"
#include "net/status.h"

namespace lrd::net {
namespace {

absl::Status Write(const std::string& path, std::string_view text, int flags) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666));
  ssize_t size = file.valid() ? 0 : -1;
  while (size >= 0 && !text.empty() && (size = write(file.get(), text.data(), text.size())) >= 0) {
    text.remove_prefix(size);
  }
  return size < 0 ? absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", path))
                  : absl::OkStatus();
}

}  // namespace

absl::Status WriteFile(const std::string& path, std::string_view text) {
  // Its own, since another command may be replacing the same file.
  const std::string draft = absl::StrCat(path, ".draft", gettid());
  absl::Status status = Write(draft, text, O_TRUNC | O_DSYNC);
  if (status.ok() && std::rename(draft.c_str(), path.c_str()) != 0)
    status = absl::ErrnoToStatus(errno, absl::StrCat("cannot replace ", path));
  if (!status.ok()) unlink(draft.c_str());
  return status;
}

absl::Status AppendToFile(const std::string& path, std::string_view text) {
  return Write(path, text, O_APPEND);
}

absl::Status ReadBlocks(const std::string& path, absl::FunctionRef<bool(std::string_view)> take) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  char block[32 << 10];
  ssize_t size = -1;
  while (file.valid() && (size = read(file.get(), block, sizeof block)) > 0 &&
         take({block, static_cast<size_t>(size)})) {
  }
  return size < 0 ? absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path))
                  : absl::OkStatus();
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_size) {
  std::string text;
  LRD_RETURN_IF_ERROR(ReadBlocks(
      path, [&](std::string_view block) { return text.append(block).size() <= max_size; }));
  if (text.size() <= max_size) return text;
  return absl::InvalidArgumentError(
      absl::StrCat(path, " is larger than the limit of ", max_size >> 10, " KiB"));
}

absl::Status MakeFolder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error) return absl::OkStatus();
  return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot make the folder ", path));
}

std::string Environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

absl::StatusOr<std::string> UserFolder(const char* xdg_variable, const char* in_home) {
  if (const std::string base = Environment(xdg_variable); !base.empty()) return base + "/lrd";
  std::string home = Environment("HOME");
  if (home.empty()) {
    const passwd* user = getpwuid(geteuid());
    if (user == nullptr) return absl::NotFoundError(absl::StrCat("set HOME or ", xdg_variable));
    home = user->pw_dir;
  }
  return absl::StrCat(home, "/", in_home, "/lrd");
}

}  // namespace lrd::net
