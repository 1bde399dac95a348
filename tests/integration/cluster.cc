#include "tests/integration/cluster.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lrd::testing {
namespace {

Words Join(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Words LrdOn(int host, Words arguments) {
  const Words command = Lrd(Join(std::move(arguments), {"--interface", "eth0"}));
  return host == 0 ? command : OnHost(host, command);
}

Json Ask(Words arguments) {
  return Process(LrdOn(1, Join(std::move(arguments), {"--json"}))).json();
}

Words NodeCommand(int host, const std::string& catalogue, const Words& flags) {
  const std::string name = absl::StrCat("node", host);
  return LrdOn(
      host,
      Join({"node", "--catalogue", catalogue, "--name", name, "--work", ScratchPath(name)}, flags));
}

Cluster::Cluster(const Words& serve_flags)
    : services_(LrdOn(1, Join({"serve", "--state", ScratchPath("state")}, serve_flags))) {
  services_.WaitFor("serving");
}

Process& Cluster::AddNode(int host, const std::string& catalogue, const Words& flags) {
  nodes_[host].reset();
  nodes_[host] = std::make_unique<Process>(NodeCommand(host, catalogue, flags));
  node(host).WaitFor("is waiting for tasks");
  WaitUntil("the node to be listed", [&] {
    return std::ranges::any_of(Ask({"nodes"}).at("nodes"), [&](const Json& n) {
      return n.at("name") == absl::StrCat("node", host);
    });
  });
  return node(host);
}

std::string PuppetCatalogue(const std::string& more) {
  return WriteScratchFile(
      "catalogue.yaml",
      absl::StrCat("slots: 2\nmodels:\n  - name: puppet\n    command: [",
                   Runfile("tests/integration/puppet"),
                   "]\n    params: {crash_at: {type: time, default: 100h}}\n", more));
}

std::string TaskFile(const std::string& name, const std::string& settings, const Words& federates) {
  std::string text = absl::StrCat("name: ", name, "\n", settings, "\nfederates:\n");
  for (const std::string& federate : federates) absl::StrAppend(&text, "  - {", federate, "}\n");
  return WriteScratchFile(name + ".yaml", text);
}

Json CombatTrace() {
  return Process(Lrd({"run", Runfile("federates/combat/combat.yaml"), "--trace", "--json"}))
      .json()
      .at("trace");
}

std::string Fetch(int host, const std::string& port, const std::string& path) {
  Process get(OnHost(
      host,
      {"bash", "-c",
       R"(exec 3<>/dev/tcp/127.0.0.1/$0 && printf 'GET %s HTTP/1.0\r\n\r\n' "$1" >&3 && cat <&3)",
       port, path}));
  get.Wait();
  return get.out();
}

}  // namespace lrd::testing
