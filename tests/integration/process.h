// Real processes for tests. Each test program runs under tools/hosts.sh, so it has four test hosts,
// every port to itself, and no process outlives it.

#ifndef LRD_TESTS_INTEGRATION_PROCESS_H_
#define LRD_TESTS_INTEGRATION_PROCESS_H_

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "nlohmann/json.hpp"

namespace lrd::testing {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

// The absolute path of a file in the test's data.
std::string Runfile(const std::string& path);
// A path in a folder that belongs to the current test.
std::string ScratchPath(const std::string& name);
// Returns the file's path.
std::string WriteScratchFile(const std::string& name, const std::string& text);
std::string Contents(const std::string& path);

// Throws, saying `what` it waited for, if the condition has not come about within three minutes.
void WaitUntil(const std::string& what, const std::function<bool()>& condition);

class Process {
 public:
  explicit Process(const Words& command);
  Process(const Process&) = delete;
  // Kills it, and shows its output if the test has failed.
  ~Process();

  // Waits for output, on either stream, that matches. Returns the first group, if there is one.
  std::string WaitFor(const std::string& pattern);
  // Returns the exit status, or 128 plus the signal that ended it.
  int Wait();
  void Signal(int signal) const;

  std::string out() const { return Contents(log_ + ".out"); }
  std::string err() const { return Contents(log_ + ".err"); }
  // Waits for the end, and parses standard output.
  Json json();

 private:
  bool HasEnded();

  std::string name_;
  std::string log_;
  pid_t pid_ = 0;
  int status_ = -1;
};

// The command line of `lrd ARGUMENTS`, here or on a test host.
Words Lrd(Words arguments);
Words OnHost(int host, Words command);
// Runs tools/hosts.sh.
void Hosts(Words arguments);

// The entry of that name in a summary's or a status's "federates".
Json Member(const Json& federation, const std::string& name);

}  // namespace lrd::testing

#endif  // LRD_TESTS_INTEGRATION_PROCESS_H_
