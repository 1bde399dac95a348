// Times and names as users write and read them.

#ifndef LRD_MODEL_TEXT_H_
#define LRD_MODEL_TEXT_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "net/time.h"

namespace lrd::model {

// Reads "600s", "1.5 ms", "2h30m" or "10min". Refuses negative times, and numbers with no unit.
absl::StatusOr<Duration> ParseTime(std::string_view text);

// "600s", "1.5ms" or "forever".
std::string FormatTime(Duration time);

// A rate is logical seconds for each real second, or 0 for "max".
absl::Status CheckRate(double rate);
absl::StatusOr<double> ParseRate(std::string_view text);
std::string FormatRate(double rate);

// Checks the name of a federation or a federate: up to 64 letters, digits, '_', '-' and '.'.
// `what` begins the error message.
absl::Status CheckName(std::string_view what, std::string_view name);

// The candidate that takes the fewest edits to reach, ignoring case. Empty if there are none.
std::string Nearest(std::string_view word, const std::vector<std::string>& candidates);

// "'wrod'; did you mean 'word'?", to end an error message.
std::string Suggest(std::string_view word, const std::vector<std::string>& candidates);

// The text itself if it is UTF-8, as protobuf and JSON demand, and otherwise with escapes.
std::string AsUtf8(std::string_view text);

// "a, b, c and 5 more".
std::string ListNames(const std::vector<std::string>& names);

}  // namespace lrd::model

#endif  // LRD_MODEL_TEXT_H_
