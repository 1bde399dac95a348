#include "cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace lrd::cli {

std::string FormatTable(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      absl::StrAppendFormat(&line, "  %-*s", widths[i], row[i]);
    std::ranges::replace_if(line, absl::ascii_iscntrl, '?');
    absl::StrAppendFormat(&table, "%s\n", absl::StripTrailingAsciiWhitespace(line));
  }
  return table;
}

std::string ShellWord(const std::string& word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::strchr("_-./:", c) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "'");
}

Console::Console(std::FILE* output, std::FILE* notes)
    : output_(output), notes_(notes), terminal_(isatty(fileno(notes)) != 0), last_logged_(Now()) {}

void Console::Relay(std::string_view name, std::string_view line) {
  ClearProgress();
  absl::FPrintF(output_, "[%s] %s\n", name, line);
  std::fflush(output_);
}

void Console::Note(std::string_view line) {
  ClearProgress();
  absl::FPrintF(notes_, "lrd: %s\n", line);
  std::fflush(notes_);
}

void Console::Progress(std::string_view line) {
  if (terminal_) {
    absl::FPrintF(notes_, "\r\033[Klrd: %.74s", line);
    showing_ = true;
  } else if (Now() - last_logged_ >= std::chrono::seconds(5)) {
    last_logged_ = Now();
    Note(line);
  }
}

void Console::ClearProgress() {
  if (std::exchange(showing_, false)) std::fputs("\r\033[K", notes_);
}

}  // namespace lrd::cli
