#ifndef LRD_CLI_RECORDINGS_EXPORT_H_
#define LRD_CLI_RECORDINGS_EXPORT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace lrd::cli {

struct ExportOptions {
  std::string format = "csv";  // Or "jsonl".
  // Each of these, if given, narrows the events.
  std::vector<std::string> classes;
  std::vector<std::string> federates;
  std::optional<std::string> from;
  std::optional<std::string> until;
};

// Prints the recording's events.
absl::Status Export(const std::string& path, const ExportOptions& options);

}  // namespace lrd::cli

#endif  // LRD_CLI_RECORDINGS_EXPORT_H_
