#include "tests/integration/puppets.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "net/files.h"

namespace lrd::testing {

std::string PuppetFile(const std::string& settings, const Words& federates, bool on_hosts) {
  std::filesystem::remove(ScratchPath("stop"));
  std::string text = absl::StrCat("name: puppets\n", settings, "\nfederates:\n");
  for (int host = 1; const std::string& federate : federates) {
    Words command = {Runfile("tests/integration/puppet")};
    if (on_hosts) command = OnHost(host++, command);
    absl::StrAppend(&text, "  - {", federate, ", run: [", absl::StrJoin(command, ", "), "]}\n");
  }
  return WriteScratchFile("puppets.yaml", text);
}

pid_t PidOf(Process& run, const std::string& name, int incarnation) {
  return std::stoi(
      run.WaitFor(absl::StrCat("\\[", name, "\\] pid (\\d+) incarnation ", incarnation)));
}

void WaitForSteps(Process& run, const std::string& name) {
  const std::string line = absl::StrCat("[", name, "] step ");
  const auto count = [&] { return Words(absl::StrSplit(run.out() + run.err(), line)).size(); };
  WaitUntil(line, [&, before = count()] { return count() >= before + 2; });
}

void StopPuppets() { WriteScratchFile("stop", ""); }

bool IsRunning(pid_t pid) {
  const std::string stat = net::ReadFile(absl::StrCat("/proc/", pid, "/stat"), 4096).value_or("");
  return !stat.empty() && stat.find(") Z ") == std::string::npos;
}

Json Status(Words flags) {
  flags.insert(flags.begin(), {"status", "--json"});
  return Process(Lrd(flags)).json().at("federations").at(0);
}

}  // namespace lrd::testing
