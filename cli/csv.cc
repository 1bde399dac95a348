#include "cli/csv.h"

#include <cmath>
#include <cstdint>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace lrd::cli {

std::optional<double> AsNumber(std::string_view text) {
  double number = 0;
  if (absl::SimpleAtod(text, &number) && std::isfinite(number)) return number;
  return std::nullopt;
}

std::string CsvField(const Json& value) {
  if (value.is_number_unsigned()) return absl::StrCat(value.get<uint64_t>());
  if (value.is_number_integer()) return absl::StrCat(value.get<int64_t>());
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (value.is_primitive() && !value.is_string()) return text == "null" ? "" : text;
  const size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && absl::StrContains("=+-@\t\r\n", text[first]) &&
      !AsNumber(text) && text != "-Infinity")
    text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

}  // namespace lrd::cli
