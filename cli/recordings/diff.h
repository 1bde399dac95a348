#ifndef LRD_CLI_RECORDINGS_DIFF_H_
#define LRD_CLI_RECORDINGS_DIFF_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/recordings/events.h"

namespace lrd::cli {

// Where two recordings part. The clock does not count.
struct Comparison {
  bool same() const { return first.is_null() && second.is_null(); }
  Json ToJson() const;
  // The two events, and the parts in which they differ.
  std::string Describe() const;

  uint64_t alike = 0;  // How many events came before.
  // The next event of each; null if it has no more.
  Json first;
  Json second;
};

// Of the events that are wanted.
absl::StatusOr<Comparison> Compare(absl::StatusOr<recorder::Recording::Reader> first,
                                   absl::StatusOr<recorder::Recording::Reader> second,
                                   absl::FunctionRef<bool(const recorder::Event&)> wanted);

// Returns the command's exit status.
absl::StatusOr<int> Diff(const std::vector<std::string>& paths,
                         const std::vector<std::string>& federates, bool json);

}  // namespace lrd::cli

#endif  // LRD_CLI_RECORDINGS_DIFF_H_
