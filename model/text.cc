#include "model/text.h"

#include <utf8_validity.h>

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"

namespace lrd::model {
namespace {

constexpr size_t kMaxNameLength = 64;

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const bool same = absl::ascii_tolower(letter) == absl::ascii_tolower(b[j - 1]);
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

absl::StatusOr<Duration> ParseTime(std::string_view text) {
  const std::string plain =
      absl::StrReplaceAll(absl::AsciiStrToLower(text), {{" ", ""}, {"min", "m"}});
  absl::Duration time;
  if (!absl::ParseDuration(plain, &time) || time < absl::ZeroDuration()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", text,
        "' is not a time; write a number and a unit (ns, us, ms, s, min or h), as in 60s"));
  }
  if (time >= absl::FromChrono(Duration::max())) {
    return absl::InvalidArgumentError(absl::StrCat("'", text, "' is past the limit of 292 years"));
  }
  return absl::ToChronoNanoseconds(time);
}

std::string FormatTime(Duration time) {
  if (time == Duration::max()) return "forever";
  if (time == Duration(0)) return "0s";
  if (time < std::chrono::seconds(1)) return absl::FormatDuration(absl::FromChrono(time));
  // Always in seconds, because "600s" is easier to compare with a file than "10m".
  std::string text = absl::StrCat(time.count() / 1'000'000'000, ".",
                                  absl::Dec(time.count() % 1'000'000'000, absl::kZeroPad9));
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text + "s";
}

absl::Status CheckRate(double rate) {
  if (rate == 0 || (rate >= 1e-6 && rate <= 1e6)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "a rate is 'max', or a number from 0.000001 to 1000000, where 1 is real time");
}

absl::StatusOr<double> ParseRate(std::string_view text) {
  if (absl::EqualsIgnoreCase(text, "max")) return 0;
  double rate = 0;
  if (!absl::SimpleAtod(text, &rate) || rate == 0) rate = -1;
  if (absl::Status status = CheckRate(rate); !status.ok()) return status;
  return rate;
}

std::string FormatRate(double rate) { return rate == 0 ? "max" : absl::StrCat(rate); }

absl::Status CheckName(std::string_view what, std::string_view name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  if (!name.empty() && name.size() <= kMaxNameLength && std::ranges::all_of(name, allowed)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(what, " '", name.substr(0, 2 * kMaxNameLength),
                                                 "' must be 1 to ", kMaxNameLength,
                                                 " letters, digits, '_', '-' or '.'"));
}

std::string Nearest(std::string_view word, const std::vector<std::string>& candidates) {
  if (candidates.empty()) return "";
  word = word.substr(0, 256);
  return std::ranges::min(candidates, {},
                          [&](const std::string& other) { return EditDistance(word, other); });
}

std::string Suggest(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string quoted = absl::StrCat("'", AsUtf8(word.substr(0, 256)), "'");
  if (candidates.empty()) return absl::StrCat(quoted, ", nor any other");
  return absl::StrCat(quoted, "; did you mean '", Nearest(word, candidates), "'?");
}

std::string AsUtf8(std::string_view text) {
  return utf8_range::IsStructurallyValid(text) ? std::string(text) : absl::CHexEscape(text);
}

std::string ListNames(const std::vector<std::string>& names) {
  constexpr size_t kShown = 6;
  if (names.size() <= kShown) return absl::StrJoin(names, ", ");
  return absl::StrCat(absl::StrJoin(names.begin(), names.begin() + kShown, ", "), " and ",
                      names.size() - kShown, " more");
}

}  // namespace lrd::model
