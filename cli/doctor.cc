#include "cli/doctor.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "cli/json.h"
#include "cli/listings.h"
#include "cli/runner.h"
#include "cli/seats.h"
#include "lrd/federate.h"
#include "model/text.h"
#include "net/status.h"
#include "net/udp_socket.h"
#include "proto/client.h"

namespace lrd::cli {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

constexpr Duration kCallTimeout = 2s;
constexpr Duration kProbeStep = 25ms;
constexpr Duration kProbeLength = 1s;
constexpr int64_t kAmpleBuffer = 4 << 20;

class Doctor {
 public:
  void Examine(const Whereabouts& where) {
    const absl::StatusOr<Cluster> cluster = Cluster::Open(where, Cluster::Need::kLasting);
    if (!cluster.ok()) return Say("fault", cluster.status().message());
    Say("ok", absl::StrCat("this host has a credential, and uses ", cluster->interface.name, " (",
                           net::Address{cluster->interface.ip}.Host(), ", MTU ",
                           cluster->interface.mtu, ")"));
    const auto client = cluster->NewClient();
    const absl::StatusOr<v1::Nodes> nodes = client.ok() ? CallAll(**client) : client.status();
    if (!nodes.ok()) {
      return Say("fault", nodes.status().message(),
                 absl::StrContains(nodes.status().message(), "etcd") ? "bring etcd back"
                 : absl::IsUnavailable(nodes.status())
                     ? "start it with `lrd serve --interface NAME`, and open its TCP port"
                     : "");
    }
    Say("ok", absl::StrCat("all four services answer, by way of ", (*client)->addresses()));
    if (nodes->nodes().empty()) {
      Say("warning", "no node is waiting for tasks",
          "run `lrd node` on each host, and `lrd doctor` on one that stays away");
    }
    for (const auto& [name, sentence] : MixedBuilds(*nodes))
      Say("warning", sentence, "install one build everywhere, or give each a version of its own");
    const auto record =
        RunFederation(PlanFor(*nodes), *cluster, signals_,
                      {.output = discard_.get(), .notes = discard_.get(), .quiet = true});
    if (!record.ok()) return Say("fault", record.status().message());
    Judge(*record);
  }

  int Print(bool json) const {
    const bool faulty =
        std::ranges::any_of(findings_, [](const Json& f) { return f["level"] == "fault"; });
    if (json) {
      PrintJson({{"status", faulty ? "failed" : "ok"}, {"findings", findings_}});
    } else {
      for (const Json& finding : findings_) {
        absl::PrintF("%-8s %s\n", finding["level"].get<std::string>(),
                     finding["what"].get<std::string>());
        if (!finding["fix"].is_null())
          absl::PrintF("         fix: %s\n", finding["fix"].get<std::string>());
      }
    }
    return faulty ? 1 : 0;
  }

 private:
  void Say(const char* level, std::string_view what, std::string_view fix = "") {
    findings_.push_back({{"level", level},
                         {"what", absl::StrReplaceAll(what, places_)},
                         {"fix", fix.empty() ? Json() : Json(fix)}});
  }

  static absl::StatusOr<v1::Nodes> CallAll(rpc::Client& client) {
    LRD_ASSIGN_OR_RETURN(v1::Nodes nodes, client.Call(&rpc::TaskGroups::ListNodes, v1::Empty(),
                                                      Now() + kCallTimeout));
    LRD_RETURN_IF_ERROR(
        client.Call(&rpc::Time::GetStatus, v1::FederationRef(), Now() + kCallTimeout).status());
    LRD_RETURN_IF_ERROR(
        client.Call(&rpc::Data::GetDeclarations, v1::FederationRef(), Now() + kCallTimeout)
            .status());
    const absl::Status registry =
        client.Call(&rpc::Registry::Heartbeat, v1::HeartbeatRequest(), Now() + kCallTimeout)
            .status();
    if (!absl::IsNotFound(registry)) LRD_RETURN_IF_ERROR(registry);
    return nodes;
  }

  Plan PlanFor(const v1::Nodes& nodes) {
    Plan plan;
    plan.task.set_name("doctor");
    v1::Settings& settings = *plan.task.mutable_settings();
    settings.set_until_ns(kProbeLength.count());
    settings.set_silence_timeout_ns(Duration(3s).count());
    settings.set_join_timeout_ns(Duration(15s).count());
    settings.set_time_limit_ns(Duration(40s).count());
    const auto add = [&](const std::string& place) -> v1::Role& {
      v1::Role& role = *plan.task.add_roster();
      role.set_name(absl::StrFormat("probe-%04d", plan.task.roster_size()));
      role.set_launched(true);
      role.mutable_terms()->set_on_loss(v1::LOSS_POLICY_CONTINUE);
      places_.emplace_back(role.name(), place);
      return role;
    };
    plan.commands[add("this host").name()] = ProbeEntry().command;
    for (const v1::Node& node : nodes.nodes()) {
      if (node.slots_used() >= node.slots()) {
        Say("warning", node.name() + " has no free slot, and so is not tested",
            "try again when it has one");
        continue;
      }
      v1::Role& role = add(node.name());
      role.set_model(kProbeModel);
      role.set_node(node.id());
    }
    return plan;
  }

  void Judge(const RunRecord& record) {
    const v1::Settings& settings = record.group.settings();
    const std::string ports =
        absl::StrCat("ports ", settings.first_port(), "-", settings.last_port());
    std::vector<std::string> finished;
    std::vector<std::string> no_life_port;
    std::vector<std::string> unlocked;
    std::vector<std::string> small_buffers;
    int64_t bound = 0;
    for (const v1::Seat& seat : record.group.seats()) {
      const std::string& name = seat.role().name();
      if (seat.state() == v1::Seat::STATE_LOST) {
        Say("fault", absl::StrCat("the probe on ", name, " was lost: ", seat.error()),
            absl::StrCat("open UDP ", ports,
                         " between all hosts, and see that their interfaces are on one network"));
      }
      if (seat.state() != v1::Seat::STATE_FINISHED) continue;
      const v1::MemberReport& report = seat.outcome().report();
      finished.push_back(name);
      if (report.life_port_blocked()) no_life_port.push_back(name);
      if (report.clock().state() == v1::ClockReport::STATE_ACQUIRING || report.clock().wild()) {
        unlocked.push_back(name);
      } else {
        bound = std::max(bound, report.clock().error_bound_ns());
      }
      if (seat.outcome().results(0).integer() < kAmpleBuffer) small_buffers.push_back(name);
    }
    if (record.group.phase() == v1::Group::PHASE_FAILED)
      Say("fault", "the test run failed: " + record.group.error());
    if (finished.size() > 1)
      Say("ok", absl::StrCat(finished.size(), " probes exchange data and keep time together: ",
                             model::ListNames(finished)));
    const std::vector<std::string> paths = PathWarnings(record.group, record.time);
    for (const std::string& sentence : paths) {
      Say("warning", sentence,
          sentence.starts_with("multicast")
              ? "for speed, let IGMP and 239.192.0.0/13 through, and give a snooping switch a "
                "querier"
              : "lower the interfaces' MTU to that, or the connections to the services may stall");
    }
    if (finished.size() > 1 && paths.empty())
      Say("ok", "multicast and full-sized datagrams pass in both directions");
    if (finished.size() > 1 && unlocked.empty())
      Say("ok", absl::StrFormat("the clocks lock, within %.0f us", bound / 1e3));
    const auto warn = [&](const std::vector<std::string>& names, const char* what,
                          const std::string& fix) {
      if (!names.empty()) Say("warning", absl::StrCat(what, model::ListNames(names)), fix);
    };
    warn(unlocked, "the clock did not lock on ",
         "for real time, look for a busy host, a slow path or a faulty oscillator");
    warn(no_life_port, "a crash is noticed late, since the services cannot connect to ",
         absl::StrCat("open TCP ", ports, " from the services' hosts"));
    warn(small_buffers, "socket buffers are small on ",
         absl::StrCat("for speed, run: sysctl -w net.core.rmem_max=", kAmpleBuffer,
                      " net.core.wmem_max=", kAmpleBuffer));
  }

  net::Signals signals_;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> discard_{std::fopen("/dev/null", "we"),
                                                                 std::fclose};
  std::vector<std::pair<std::string, std::string>> places_;  // Of each probe.
  std::vector<Json> findings_;
};

}  // namespace

int RunDoctor(const Whereabouts& where, bool json) {
  Doctor doctor;
  doctor.Examine(where);
  return doctor.Print(json);
}

services::Catalogue::Entry ProbeEntry() {
  services::Catalogue::Entry entry{
      .command = {.arguments = {std::filesystem::read_symlink("/proc/self/exe"), "probe-federate"},
                  .folder = "."}};
  entry.model.set_name(kProbeModel);
  entry.model.set_version("1");
  return entry;
}

int RunProbeFederate() try {
  Federate federate(kProbeStep);
  const Class probe = federate.Publish("Probe");
  federate.Subscribe("Probe", [](const Message& /*message*/) {});
  while (federate.Step()) {
    federate.Send(probe, {{"data", std::string(10'000, 'x')}});
    std::this_thread::sleep_for(kProbeStep);
  }
  const auto socket = net::UdpSocket::Open(net::FindInterface("").value()).value();
  // The kernel grants twice what is asked for.
  federate.Report("buffer", static_cast<int64_t>(socket.receive_buffer_size() / 2));
  return 0;
} catch (const std::exception& error) {
  absl::FPrintF(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace lrd::cli
