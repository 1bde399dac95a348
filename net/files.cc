#include "net/files.h"

#include <fcntl.h>
#include <pwd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "net/descriptor.h"

namespace lrd::net {

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_size) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  char block[8192];
  ssize_t size = -1;
  while (file.valid() && (size = read(file.get(), block, sizeof block)) > 0) {
    text.append(block, size);
    if (text.size() > max_size) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, " is larger than the limit of ", max_size >> 10, " KiB"));
    }
  }
  if (size < 0) return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path));
  return text;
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
