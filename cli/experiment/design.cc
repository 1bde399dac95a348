#include "cli/experiment/design.h"

#include <algorithm>
#include <set>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "net/crypto.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

constexpr size_t kLongestName = 120;

absl::Status TooMany() {
  return absl::InvalidArgumentError(
      absl::StrCat("an experiment may have at most ", Design::kMaxReplications, " runs"));
}

// The values between the commas, with "2..4" as "2", "3" and "4".
absl::StatusOr<std::vector<std::string>> Expand(const char* flag, const std::string& list) {
  std::vector<std::string> values;
  for (const std::string_view part : absl::StrSplit(list, ',')) {
    const std::string_view item = absl::StripAsciiWhitespace(part);
    const std::pair<std::string_view, std::string_view> ends =
        absl::StrSplit(item, absl::MaxSplits("..", 1));
    absl::int128 first = 0;
    absl::int128 last = 0;
    double number = 0;
    const bool is_range = ends.first.size() < item.size() && absl::SimpleAtod(ends.first, &number);
    if (item.empty() || (is_range && !(absl::SimpleAtoi(ends.first, &first) &&
                                       absl::SimpleAtoi(ends.second, &last) && first <= last))) {
      return absl::InvalidArgumentError(
          absl::StrCat(flag, ": '", item,
                       "' is neither a value nor a rising range of whole numbers, such as 1..500"));
    }
    if (absl::uint128(last) - absl::uint128(first) >=
        Design::kMaxReplications - std::min(values.size(), Design::kMaxReplications))
      return TooMany();
    if (!is_range) values.emplace_back(item);
    for (absl::int128 step = 0; is_range && step <= last - first; ++step)
      values.push_back(absl::StrCat(first + step));
  }
  std::set<std::string_view> seen;
  for (const std::string& value : values) {
    if (!seen.insert(value).second)
      return absl::InvalidArgumentError(absl::StrCat(flag, " has ", value, " twice"));
  }
  return values;
}

}  // namespace

std::string Replication::Name() const {
  std::string exact;
  for (const auto& [name, value] : point) absl::StrAppend(&exact, name, "=", value, ",");
  std::string plain = exact.substr(0, kLongestName);
  std::ranges::replace_if(
      plain,
      [](char c) {
        return !absl::ascii_isalnum(c) &&
               std::string_view("_-.=,+").find(c) == std::string_view::npos;
      },
      '_');
  if (plain != exact) absl::StrAppend(&plain, absl::Hex(net::Hash64({exact})), ",");
  return absl::StrCat(plain, "seed=", seed);
}

absl::StatusOr<Design> Design::Parse(const std::string& seeds,
                                     const std::vector<std::string>& sweeps) {
  Design design{.points = {Point()}};
  LRD_ASSIGN_OR_RETURN(const std::vector<std::string> numbers, Expand("--seeds", seeds));
  for (const std::string& number : numbers) {
    if (!absl::SimpleAtoi(number, &design.seeds.emplace_back()) ||
        absl::StrCat(design.seeds.back()) != number) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--seeds: '", number,
          "' is not a plain whole number from 0 to 2^64 - 1; write 1..500, or 3,7,10..20"));
    }
  }
  for (const std::string& sweep : sweeps) {
    LRD_ASSIGN_OR_RETURN(const auto parts, SplitAssignment("--sweep", sweep));
    LRD_ASSIGN_OR_RETURN(const std::vector<std::string> values, Expand("--sweep", parts.second));
    if (std::ranges::count(design.points[0], parts.first, &Point::value_type::first) != 0) {
      return absl::InvalidArgumentError(absl::StrCat("--sweep has ", parts.first, " twice"));
    }
    if (design.size() * values.size() > kMaxReplications) return TooMany();
    for (const Point& point : std::exchange(design.points, {})) {
      for (const std::string& value : values)
        design.points.emplace_back(point).emplace_back(parts.first, value);
    }
  }
  return design;
}

absl::StatusOr<std::pair<std::string, std::string>> SplitAssignment(const char* flag,
                                                                    const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    return absl::InvalidArgumentError(absl::StrCat(flag, ": '", text, "' is not NAME=VALUE"));
  }
  return std::pair(text.substr(0, equals), text.substr(equals + 1));
}

}  // namespace lrd::cli
