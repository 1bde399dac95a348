#ifndef LRD_TESTS_SIM_PROCESS_H_
#define LRD_TESTS_SIM_PROCESS_H_

#include <bitset>
#include <deque>
#include <optional>
#include <set>
#include <vector>

#include "federates/sdk/core/engine.h"
#include "multicast/link.h"
#include "tests/sim/control_plane.h"
#include "tests/sim/network.h"
#include "tests/sim/player.h"
#include "tests/sim/record.h"

namespace lrd::sim {

class Process;

// What the processes of one run share.
struct World {
  World(const Scenario& given, const Checkpoint& from) : scenario(given), restored(from) {}

  const Scenario& scenario;
  const Checkpoint& restored;
  Scheduler scheduler;
  Random random{scenario.schedule_seed};
  Network network{scenario, &scheduler, &random};
  ControlPlane control{scenario, &scheduler, &random, &network};
  Record record;
  std::map<uint64_t, Checkpoint> parts;  // By round, whether or not it comes to be whole.
  v1::Pace pace;                         // The newest that the TimeService has settled.
  std::vector<Process*> members;         // Those that have begun.
};

// One incarnation of a federate: the production engine, driven as the SDK drives it.
class Process : public multicast::Link {
 public:
  Process(World* world, int host, uint32_t incarnation);

  // With a failure, or with "" for exit status 0. The launcher reports it unless `unseen`.
  void Exit(const std::string& failure, bool unseen = false);
  void Pause(Duration length, bool unseen);
  // Notes a complaint if it has long been blocked and cannot say by whom.
  void CheckExplanation();
  // What it is doing, for the report of a hang.
  std::string Describe() const;

  void Finish() { player_.Finish(); }
  bool alive() const { return alive_; }
  bool paused() const { return alive_ && pauses_ > 0; }
  int host() const { return host_; }

 private:
  bool SendToPeer(multicast::MemberId peer, std::string_view train, size_t datagram_size) override;
  bool SendToGroup(multicast::Channel channel, std::string_view train,
                   size_t datagram_size) override;
  void Wake(multicast::MemberId peer, const multicast::Segment& segment,
            multicast::Segment::Sleep sleep) override;
  void JoinGroup(multicast::Channel channel) override;
  // Gets the segments of the neighbours in its view, sooner or later.
  void MeetNeighbours();
  void SendTo(Process& peer, std::string_view train, size_t datagram_size);

  // Runs a task in this process, and then whatever follows from it.
  void Run(Scheduler::Task task);
  void Pump();
  // Calls a service until it answers. An error is the end of this federate.
  void Call(ControlPlane::Service service, const std::function<absl::Status()>& handle,
            const Scheduler::Task& then);
  void Report(v1::ProcessReport::Event event, const std::string& failure);

  void Declare();
  void Join();
  void OnView(const v1::View& view);
  void Begin();
  void Admit();
  void Heartbeat();
  void FollowPace();
  void ReadClock();
  void ReportSave();
  void Leave();
  void Abandon();

  Instant now() const { return world_.scheduler.now(); }

  World& world_;
  ControlPlane& control_;
  const int host_;
  const uint32_t incarnation_;
  const Role& role_;
  const ControlPlane::Caller caller_;
  Life& life_;
  core::Engine engine_;
  Player player_;

  core::Engine::Ticket ticket_;
  v1::View view_;
  v1::Admission admission_;
  std::bitset<multicast::kMaxChannels> groups_;
  std::set<const Process*> met_;  // The neighbours whose segment it has been given.

  bool alive_ = true;
  int pauses_ = 0;
  std::deque<Scheduler::Task> deferred_;
  std::vector<v1::ProcessReport> reports_;
  Instant wake_ = kNever;
  Instant played_ = kNever;  // When the model last got anywhere.
  bool beginning_ = false;
  bool admitting_ = false;
  bool reporting_ = false;
  bool finishing_ = false;
  bool leaving_ = false;
};

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_PROCESS_H_
