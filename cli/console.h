// Output for people.

#ifndef LRD_CLI_CONSOLE_H_
#define LRD_CLI_CONSOLE_H_

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "net/time.h"

namespace lrd::cli {

// Rows, as lines with aligned columns. Control characters in a cell are made visible.
std::string FormatTable(const std::vector<std::vector<std::string>>& rows);

// Quoted, if a shell needs that.
std::string ShellWord(const std::string& word);

// Keeps a line of progress from getting mixed up with other output.
class Console {
 public:
  // Federates' output goes to `output`, and all else to `notes`.
  Console(std::FILE* output, std::FILE* notes);
  ~Console() { ClearProgress(); }

  void Relay(std::string_view name, std::string_view line);
  void Note(std::string_view line);
  // On a terminal this redraws one line. Elsewhere it writes one every few seconds.
  void Progress(std::string_view line);

 private:
  void ClearProgress();

  std::FILE* output_;
  std::FILE* notes_;
  bool terminal_;
  bool showing_ = false;
  Instant last_logged_;
};

}  // namespace lrd::cli

#endif  // LRD_CLI_CONSOLE_H_
