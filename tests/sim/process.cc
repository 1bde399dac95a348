#include "tests/sim/process.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "model/text.h"
#include "net/shared_memory.h"

namespace lrd::sim {

using enum ControlPlane::Service;

// Less than the credit that is given before two have met, so that rings are overrun too.
constexpr size_t kRingSize = 16 << 10;

Process::Process(World* world, int host, uint32_t incarnation)
    : world_(*world),
      control_(world->control),
      host_(host),
      incarnation_(incarnation),
      role_(world->scenario.roles[host]),
      caller_{host, [this](Scheduler::Task task) { Run(std::move(task)); }},
      life_(world->record.lives.emplace_back(Life{.role = &role_})),
      engine_({.name = role_.name,
               .incarnation = incarnation,
               .regulating = role_.regulating,
               .constrained = role_.constrained,
               .observer = role_.observer,
               .restarts = role_.on_loss == v1::LOSS_POLICY_RESTART,
               .lookahead = role_.lookahead,
               .checkpoint_every = world->scenario.checkpoint_every,
               .inbox_allowance = kInboxAllowance,
               .large_federation = world->scenario.large_federation}),
      player_(&engine_, world->scenario,
              incarnation == 1 && world->restored.contains(role_.name)
                  ? world->restored.at(role_.name).get()
                  : nullptr,
              &life_, &world->record) {
  v1::Member& member = ticket_.member;
  member.set_name(role_.name);
  member.set_join_id(absl::StrCat(absl::Hex(world_.random.Next(), absl::kZeroPad16)));
  member.set_datagram_size(world_.scenario.weather.datagram_size);
  member.set_regulating(role_.regulating);
  member.set_constrained(role_.constrained);
  member.set_step_ns(role_.step.count());
  if (role_.memory != 0) {
    const size_t size = multicast::Segment::Size(kRingSize);
    ticket_.segment.emplace(*net::MapSharedMemory(*net::CreateSharedMemory(size), size), kRingSize);
  }
  v1::Settings settings;
  settings.set_rate(world_.scenario.rate);
  engine_.pacer().Configure(settings, role_.observer);
  Call(
      kTaskGroups,
      [this, &member] {
        v1::ApplyRequest request;
        request.set_name(role_.name);
        request.set_application(member.join_id());
        const auto assignment = control_.task_group().Apply(request, now());
        if (assignment.ok()) {
          member.set_incarnation(assignment->incarnation());
          ticket_.save_round = assignment->save_round();
          *member.mutable_terms() = assignment->role().terms();
        }
        return assignment.status();
      },
      [this] { Declare(); });
}

// ---- The operating system.

void Process::Run(Scheduler::Task task) {
  if (!alive_) return;
  if (pauses_ > 0) return deferred_.push_back(std::move(task));
  task();
  Pump();
}

void Process::Exit(const std::string& failure, bool unseen) {
  if (!std::exchange(alive_, false) || unseen) return;
  Report(v1::ProcessReport::EVENT_EXITED, failure);
  if (life_.member == 0 || !world_.random.Percent(50)) return;
  // The registry finds its port closed.
  control_.Call({host_}, kRegistry, [this] {
    control_.registry().Evict(role_.name, ticket_.member.incarnation(), "its port is closed");
    return absl::OkStatus();
  });
}

void Process::Pause(Duration length, bool unseen) {
  ++pauses_;
  if (!unseen) Report(v1::ProcessReport::EVENT_SUSPENDED, "");
  world_.scheduler.In(length, [this, unseen] {
    if (!unseen && alive_) Report(v1::ProcessReport::EVENT_CONTINUED, "");
    if (--pauses_ > 0) return;
    played_ = now();
    for (Scheduler::Task& task : std::exchange(deferred_, {})) Run(std::move(task));
  });
}

void Process::Report(v1::ProcessReport::Event event, const std::string& failure) {
  v1::ProcessReport& report = reports_.emplace_back();
  report.set_name(role_.name);
  report.set_incarnation(incarnation_);
  report.set_event(event);
  report.set_failure(failure);
  // A launcher's reports arrive in order.
  control_.Call({}, kTaskGroups, [this] {
    for (const v1::ProcessReport& waiting : std::exchange(reports_, {}))
      control_.task_group().OnProcess(waiting, now());
    return absl::OkStatus();
  });
}

bool Process::SendToPeer(multicast::MemberId peer, std::string_view train, size_t datagram_size) {
  for (Process* other : world_.members) {
    if (other->life_.member == peer) SendTo(*other, train, datagram_size);
  }
  return true;
}

bool Process::SendToGroup(multicast::Channel channel, std::string_view train,
                          size_t datagram_size) {
  for (Process* other : world_.members) {
    if (other != this && other->groups_[channel] && world_.network.HearsMulticast(other->host_))
      SendTo(*other, train, datagram_size);
  }
  return true;
}

void Process::Wake(multicast::MemberId peer, const multicast::Segment& /*segment*/,
                   multicast::Segment::Sleep /*sleep*/) {
  Process* other =
      *std::ranges::find(world_.members, peer, [](const Process* p) { return p->life_.member; });
  world_.scheduler.In(world_.random.UpTo(world_.scenario.weather.delay),
                      [other] { other->Run([] {}); });
}

void Process::JoinGroup(multicast::Channel channel) {
  // A switch takes a moment to learn of it.
  world_.scheduler.In(world_.random.UpTo(4 * world_.scenario.weather.delay),
                      [this, channel] { groups_.set(channel); });
}

void Process::MeetNeighbours() {
  for (Process* other : world_.members) {
    if (role_.memory == 0 || other->role_.memory != role_.memory) continue;
    for (const auto& [one, two] : {std::pair(this, other), std::pair(other, this)}) {
      if (one->engine_.parts().peers.Find(two->life_.member) == nullptr ||
          !one->met_.insert(two).second)
        continue;
      world_.scheduler.In(
          world_.random.UpTo(world_.random.Percent(80) ? Duration(0)
                                                       : std::chrono::milliseconds(20)),
          [one, two] {
            one->Run([one, two] {
              one->engine_.transport().AddSegment(two->life_.member, *two->ticket_.segment,
                                                  one->now());
            });
          });
    }
  }
}

void Process::SendTo(Process& peer, std::string_view train, size_t datagram_size) {
  for (size_t at = 0; at < train.size() && peer.alive_; at += datagram_size) {
    ++world_.record.datagrams;
    world_.network.Carry(host_, peer.host_, train.substr(at, datagram_size),
                         [&peer](std::string datagram) {
                           if (peer.deferred_.size() > 200) return;  // Its socket's buffer is full.
                           peer.Run([&peer, datagram = std::move(datagram)]() mutable {
                             peer.engine_.OnDatagram(absl::MakeSpan(datagram), peer.now());
                           });
                         });
  }
}

// ---- The driver.

void Process::Pump() {
  for (bool played = alive_; played;) {
    const Tag granted = engine_.time().granted();
    ReadClock();
    if (engine_.begun()) engine_.ReadNeighbours(now());
    engine_.Update(now());
    if (engine_.time().granted() != granted) life_.last_grant = now();
    if (engine_.time().granted().time != granted.time && world_.scenario.rate != 0) {
      life_.paced_grants.push_back({engine_.time().granted(), now(), world_.pace});
    }
    if (!engine_.failure().ok()) return Abandon();
    const core::Parts& parts = engine_.parts();
    for (const v1::Loss& loss : view_.losses()) {
      const core::Peer* peer = parts.peers.Find(loss.member());
      if (!parts.resigned && (peer == nullptr || (peer->loss && peer->loss->settled)))
        life_.survived.insert(loss.member());
    }
    size_t bytes =
        parts.inbox.bytes() + parts.subscriber.ready().size() + parts.publisher.kept_bytes();
    if (engine_.begun()) bytes += parts.transport->MostUnsent();
    life_.most_bytes_held = std::max(life_.most_bytes_held, bytes);
    played = player_.Play(now(), world_.random);
    if (played) played_ = now();
    if (ticket_.segment) {
      ticket_.segment->Take(multicast::Segment::kDatagram);
      played |=
          engine_.begun() && !engine_.transport().PrepareToSleep(multicast::Segment::kOnSockets);
    }
  }
  if (!alive_) return;
  if (engine_.earliest_start() && !std::exchange(admitting_, true)) Admit();
  if (engine_.saver().has_report()) ReportSave();
  if (life_.drained != kNever && !reporting_ && !std::exchange(finishing_, true)) Leave();

  Instant wake = std::max(engine_.next_time(), now() + std::chrono::microseconds(1));
  if (player_.busy_until() > now()) wake = std::min(wake, player_.busy_until());
  if (wake >= wake_) return;
  world_.scheduler.At(wake_ = wake, [this, wake] {
    if (wake == wake_) Run([this] { wake_ = kNever; });
  });
}

// clock_test.cc tests the clock. Here it is perfect, so that a grant is early only by a fault.
void Process::ReadClock() {
  engine_.OnClock({now().time_since_epoch(), Duration(0), clock::State::kLocked}, now());
}

void Process::CheckExplanation() {
  if (!alive_ || pauses_ > 0 || !engine_.time().started() || !player_.is_blocked(now()) ||
      !engine_.failure().ok() ||
      now() - std::max(std::min(played_, now()), player_.busy_until()) < kSilenceTimeout / 2) {
    return;
  }
  // A grant that will be due in a moment waits for nobody.
  const Tag target = engine_.time().Target(engine_.parts().inbox.Earliest());
  if (engine_.pacer().WhenDue(target.time) < now() + kSilenceTimeout / 4) return;
  if (engine_.Explain(now()).who.empty()) {
    world_.record.complaints.push_back(Describe() + ", and names nobody");
  }
}

std::string Process::Describe() const {
  if (!engine_.begun()) return role_.name + " is waiting for the start";
  const core::Wait wait = engine_.Explain(now());
  return absl::StrCat(role_.name, " at ", life_.granted.ToString(), " is waiting for ",
                      model::ListNames(wait.who), " ", wait.why);
}

// ---- The session.

void Process::Call(ControlPlane::Service service, const std::function<absl::Status()>& handle,
                   const Scheduler::Task& then) {
  control_.Call(caller_, service, handle, [this, then](const absl::Status& status) {
    if (!status.ok()) engine_.Fail(status);
    if (engine_.failure().ok()) then();
  });
}

void Process::Declare() {
  Call(
      kData,
      [this] {
        control_.router().Declare(engine_.Declaration());
        ticket_.routes = control_.router().routes();
        return absl::OkStatus();
      },
      [this] { Join(); });
}

void Process::Join() {
  ticket_.asked = now();
  Call(
      kRegistry,
      [this] {
        v1::JoinRequest request;
        *request.mutable_member() = ticket_.member;
        request.set_wire_version(net::kWireVersion);
        const auto response = control_.registry().Join(request, now());
        if (response.ok()) life_.member = (ticket_.response = *response).member();
        return response.status();
      },
      [this] {
        control_.Watch(caller_, [this](const v1::View& view) { OnView(view); });
        Heartbeat();
        if (world_.scenario.rate != 0) FollowPace();
      });
}

// Asking again and again stands in for the stream of paces.
void Process::FollowPace() {
  ReadClock();
  const auto pace = std::make_shared<v1::Pace>();
  Call(
      kTime,
      [this, pace, hold = engine_.Hold()] {
        services::Timeline& timeline = control_.timeline();
        const absl::Status status = timeline.Open(world_.scenario.rate);
        if (hold) timeline.Hold(*hold);
        *pace = timeline.pace();
        if (!pace->changing()) world_.pace = *pace;
        return status;
      },
      [this, pace] {
        ReadClock();
        engine_.pacer().OnPace(*pace);
        world_.scheduler.In(std::chrono::milliseconds(2),
                            [this] { Run([this] { FollowPace(); }); });
      });
}

void Process::OnView(const v1::View& view) {
  if (view.number() <= view_.number()) return;
  if (const absl::Status status = core::CheckView(view, life_.member); !status.ok()) {
    if (!leaving_) engine_.Fail(status);
    return;
  }
  view_ = view;

  if (engine_.begun()) {
    engine_.OnView(view_, now());
    MeetNeighbours();
  }
  if (!view_.started() || std::exchange(beginning_, true)) return;
  if (ticket_.routes.planned()) return Begin();
  Call(
      kData,
      [this] {
        control_.router().Plan();
        ticket_.routes = control_.router().routes();
        return absl::OkStatus();
      },
      [this] { Begin(); });
}

void Process::Begin() {
  ticket_.multicast = world_.scenario.weather.multicast;
  world_.members.push_back(this);
  engine_.Begin(ticket_, this, now());
  engine_.OnView(view_, now());
  MeetNeighbours();
}

void Process::Admit() {
  v1::AdmitRequest request;
  request.set_member(life_.member);
  request.set_name(role_.name);
  *request.mutable_earliest() = core::ToProto(*engine_.earliest_start());
  if (role_.step > Duration(0)) {
    request.mutable_step()->set_ns(role_.step.count());
    request.mutable_step()->set_parts(1);
  }
  Call(
      kTime,
      [this, request] {
        const auto admission = control_.timeline().Admit(request);
        if (admission.ok()) admission_ = *admission;
        return admission.status();
      },
      [this] { player_.Start(Duration(admission_.start_ns()), now()); });
}

void Process::Heartbeat() {
  if (leaving_) return;
  const Instant asked = now();
  v1::HeartbeatRequest request = engine_.Heartbeat(asked);
  request.set_member(life_.member);
  control_.Call(
      caller_, kRegistry, [this, request] { return control_.registry().Heartbeat(request, now()); },
      [this, asked](const absl::Status& status) {
        if (status.ok()) engine_.OnHeartbeatAnswered(ticket_.asked = asked);
        if (absl::IsAborted(status) && !leaving_) engine_.Fail(status);
        world_.scheduler.At(asked + kSilenceTimeout / 8, [this] { Run([this] { Heartbeat(); }); });
      },
      asked + kSilenceTimeout / 4);
}

void Process::ReportSave() {
  v1::SaveReport report = engine_.saver().TakeReport();
  if (report.error().empty()) {
    report.mutable_part()->set_path(role_.name);
    world_.parts[report.round()][role_.name] = player_.stored();
  } else {
    world_.record.save_errors.insert(report.error());
  }
  reporting_ = true;
  Call(
      kTaskGroups,
      [this, report] {
        control_.task_group().OnSave(report);
        control_.task_group().Advance(now());
        const v1::Checkpoint& newest = control_.task_group().group().checkpoint();
        for (const v1::InputFile& part : newest.parts())
          world_.record.checkpoints[newest.round()].emplace(
              part.path(), world_.parts[newest.round()][part.path()]);
        return absl::OkStatus();
      },
      [this] {
        reporting_ = false;
        engine_.saver().OnReported();
      });
}

void Process::Leave() {
  Call(
      kTaskGroups,
      [this] {
        v1::FinishRequest request;
        request.set_name(role_.name);
        request.set_incarnation(ticket_.member.incarnation());
        control_.task_group().Finish(request);
        return absl::OkStatus();
      },
      [this] {
        leaving_ = true;
        Call(
            kRegistry,
            [this] {
              control_.registry().Leave(engine_.LeaveRequest());
              return absl::OkStatus();
            },
            [this] { Exit(""); });
      });
}

void Process::Abandon() {
  life_.failure = engine_.failure();
  Exit(std::string(life_.failure.message()));
}

}  // namespace lrd::sim
