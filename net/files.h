// Files, folders and environment variables, with errors that name them.

#ifndef LRD_NET_FILES_H_
#define LRD_NET_FILES_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace lrd::net {

// The whole file. Refuses one of more than `max_size` bytes.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_size);

// Passes on the file block by block, until `take` returns false.
absl::Status ReadBlocks(const std::string& path, absl::FunctionRef<bool(std::string_view)> take);

// Replaces the file in one step, so that a crash leaves it whole, old or new.
absl::Status WriteFile(const std::string& path, std::string_view text);
// Makes the file if it is missing.
absl::Status AppendToFile(const std::string& path, std::string_view text);

// Makes the folder and its parents, if they are missing.
absl::Status MakeFolder(const std::string& path);

// The variable's value, or "" if it is not set.
std::string Environment(const char* variable);

// LRD's folder under $`xdg_variable`, or else under `in_home` in the user's home.
absl::StatusOr<std::string> UserFolder(const char* xdg_variable, const char* in_home);

}  // namespace lrd::net

#endif  // LRD_NET_FILES_H_
