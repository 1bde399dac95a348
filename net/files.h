// Files, folders and environment variables, with errors that name them.

#ifndef LRD_NET_FILES_H_
#define LRD_NET_FILES_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"

namespace lrd::net {

// The whole file. Refuses one of more than `max_size` bytes.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_size);

// Makes the folder and its parents, if they are missing.
absl::Status MakeFolder(const std::string& path);

// The variable's value, or "" if it is not set.
std::string Environment(const char* variable);

// LRD's folder under $`xdg_variable`, or else under `in_home` in the user's home.
absl::StatusOr<std::string> UserFolder(const char* xdg_variable, const char* in_home);

}  // namespace lrd::net

#endif  // LRD_NET_FILES_H_
