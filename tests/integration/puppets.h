// Federation files of puppets, and what tests do to them.

#ifndef LRD_TESTS_INTEGRATION_PUPPETS_H_
#define LRD_TESTS_INTEGRATION_PUPPETS_H_

#include <string>

#include "tests/integration/process.h"

namespace lrd::testing {

// Writes a federation file and returns its path. `settings` are lines of YAML. Each federate is the
// inside of a YAML mapping, such as "name: a, on_loss: continue"; with `on_hosts`, the nth of them
// runs on test host n.
std::string PuppetFile(const std::string& settings, const Words& federates, bool on_hosts = false);

// Waits until the puppet has said its process id.
pid_t PidOf(Process& run, const std::string& name, int incarnation = 1);
// Waits until the puppet has made at least a hundred more steps.
void WaitForSteps(Process& run, const std::string& name);
// Has the puppets resign.
void StopPuppets();

bool IsRunning(pid_t pid);

// What `lrd status --json` says of the only federation.
Json Status(Words flags = {});

}  // namespace lrd::testing

#endif  // LRD_TESTS_INTEGRATION_PUPPETS_H_
