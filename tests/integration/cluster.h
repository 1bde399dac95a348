#ifndef LRD_TESTS_INTEGRATION_CLUSTER_H_
#define LRD_TESTS_INTEGRATION_CLUSTER_H_

#include <map>
#include <memory>
#include <string>

#include "tests/integration/process.h"

namespace lrd::testing {

// `lrd serve` on host 1, and nodes on others. Nothing is told where the services are.
class Cluster {
 public:
  explicit Cluster(const Words& serve_flags = {});

  // Its name is "nodeHOST". Returns once the services list it.
  Process& AddNode(int host, const std::string& catalogue, const Words& flags = {});
  Process& node(int host) { return *nodes_.at(host); }
  Process& services() { return services_; }

 private:
  Process services_;
  std::map<int, std::unique_ptr<Process>> nodes_;
};

// The command line of `lrd ARGUMENTS --interface eth0` on a host.
Words LrdOn(int host, Words arguments);
// What `lrd ARGUMENTS --json` prints on host 1.
Json Ask(Words arguments);
Words NodeCommand(int host, const std::string& catalogue, const Words& flags = {});

// A catalogue of the model "puppet", and then of `more`.
std::string PuppetCatalogue(const std::string& more = "");
// A federation file. Each of `federates` is what stands between the braces of an entry.
std::string TaskFile(const std::string& name, const std::string& settings, const Words& federates);

// The combat case's trace, as it runs on one host.
Json CombatTrace();
// The body of a web page.
std::string Fetch(int host, const std::string& port, const std::string& path);

}  // namespace lrd::testing

#endif  // LRD_TESTS_INTEGRATION_CLUSTER_H_
