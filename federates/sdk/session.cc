// Joining and leaving. session_reports.cc has what a member says in between, and session_files.cc
// the files that it fetches and hands in.

#include "federates/sdk/session.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "model/text.h"
#include "net/crypto.h"
#include "net/files.h"
#include "net/status.h"
#include "proto/client.h"

namespace lrd::sdk {
namespace {

constexpr Duration kSlice = std::chrono::milliseconds(500);

std::string Choose(const std::string& option, const char* variable) {
  return option.empty() ? net::Environment(variable) : option;
}

absl::Status CheckStep(StepSize step) {
  if (step.length < Time(0) || step.parts <= 0 ||
      (step.length > Time(0) && step.length.count() < step.parts)) {
    return absl::InvalidArgumentError("a step must be at least a nanosecond");
  }
  return absl::OkStatus();
}

// Makes a call that waits until the deadline that it is given, in slices if it may be interrupted.
template <typename Function>
std::invoke_result_t<Function, Instant> Patiently(const Options& options, Instant deadline,
                                                  Function call) {
  for (;;) {
    auto result = call(options.interrupted ? std::min(deadline, Now() + kSlice) : deadline);
    if (!absl::IsUnavailable(result.status()) || !options.interrupted ||
        Now() + kSlice / 2 >= deadline)
      return result;
    if (options.interrupted()) return absl::CancelledError("the call was interrupted");
  }
}

absl::StatusOr<core::Config> ToConfig(const Options& options) {
  LRD_RETURN_IF_ERROR(CheckStep(options.step));
  if (options.lookahead.value_or(Time(0)) < Time(0)) {
    return absl::InvalidArgumentError("lookahead cannot be negative");
  }
  const std::string name = Choose(options.name, "LRD_NAME");
  return core::Config{
      .name = name.empty() ? program_invocation_short_name : name,
      .regulating = options.regulating,
      .constrained = options.constrained,
      .lookahead = options.lookahead.value_or(options.step.length / options.step.parts),
      .max_step_bytes = options.max_step_bytes,
      .max_microsteps = options.max_microsteps};
}

}  // namespace

Session::Session() = default;

absl::StatusOr<std::unique_ptr<Session>> Session::Connect(const Options& options) {
  LRD_ASSIGN_OR_RETURN(core::Config config, ToConfig(options));
  LRD_ASSIGN_OR_RETURN(net::Interface interface,
                       net::FindInterface(Choose(options.interface, "LRD_INTERFACE")));
  LRD_ASSIGN_OR_RETURN(const net::Credential credential, net::LoadCredential(options.credential));
  std::unique_ptr<Session> session(new Session);
  const Instant deadline = After(Now(), options.connect_timeout);
  LRD_ASSIGN_OR_RETURN(session->client_, Patiently(options, deadline, [&](Instant limit) {
                         return rpc::Client::Connect(options.services, credential, interface,
                                                     limit);
                       }));
  v1::ApplyRequest request;
  request.set_federation(Choose(options.federation, "LRD_FEDERATION"));
  request.set_name(config.name);
  request.set_observer(options.observer);
  request.set_application(net::RandomBytes(16));
  LRD_ASSIGN_OR_RETURN(session->assignment_, Patiently(options, deadline, [&](Instant limit) {
                         return session->client_->Call(&rpc::TaskGroups::Apply, request, limit);
                       }));
  if (const v1::Settings& settings = session->assignment_.settings(); !interface.IsLoopback()) {
    interface.ports = {static_cast<uint16_t>(settings.first_port() + 1),
                       static_cast<uint16_t>(settings.last_port())};
  }
  config.incarnation = session->assignment_.incarnation();
  config.observer = session->assignment_.role().terms().observer();
  config.regulating &= !config.observer;
  config.restarts = session->assignment_.role().terms().on_loss() == v1::LOSS_POLICY_RESTART;
  config.checkpoint_every = Duration(session->assignment_.settings().checkpoint_every_ns());
  LRD_RETURN_IF_ERROR(session->FetchFiles(options.connect_timeout));
  session->step_ = options.step;
  session->warn_after_ = options.warn_after;
  const auto discipline =
      static_cast<clock::Discipline::Kind>(session->assignment_.settings().discipline());
  LRD_ASSIGN_OR_RETURN(session->life_sign_, net::LifeSign::Open(interface));
  LRD_ASSIGN_OR_RETURN(session->driver_, Driver::Create(std::move(config), interface, discipline));
  if (session->saved_) {
    const Driver::Lock lock = session->driver_->Acquire();
    session->driver_->engine().Restore(session->saved_->engine());
    session->saved_->clear_engine();
  }
  session->timing_.emplace(&session->assignment_, session->driver_.get(), session->client_.get());
  session->worker_ = std::jthread(&Session::RunJobs, session.get());
  return session;
}

Session::~Session() {
  if (driver_ == nullptr) return;
  {
    const Driver::Lock lock = driver_->Acquire();
    stopping_ = true;
    driver_->engine().Fail(absl::CancelledError("the federate was destroyed"));
    job_posted_.notify_one();
    driver_->Notify();
  }
  client_->Shutdown();
}

void Session::Post(Job job) {
  jobs_.push_back(std::move(job));
  job_posted_.notify_one();
}

void Session::RunJobs() {
  for (;;) {
    Driver::Lock lock = driver_->Acquire();
    job_posted_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    try {
      Fail(job());
    } catch (const std::system_error& error) {
      Fail(absl::ResourceExhaustedError(absl::StrCat("cannot start a thread: ", error.what())));
    }
  }
}

void Session::Fail(const absl::Status& status) {
  const Driver::Lock lock = driver_->Acquire();
  if (!stopping_ && !left_) driver_->engine().Fail(status);
  driver_->Notify();
}

template <typename Method, typename Request>
auto Session::Call(Method method, Request request, const char* purpose, Instant deadline) {
  const auto note = [&](core::Wait wait) {
    const Driver::Lock lock = driver_->Acquire();
    call_ = std::move(wait);
  };
  request.set_federation(assignment_.federation());
  note({{rpc::ShortName(method)}, absl::StrCat(purpose, "; is that service running?")});
  auto response = client_->Call(method, request, deadline);
  note({});
  return response;
}

absl::Status Session::SetStep(StepSize step) {
  LRD_RETURN_IF_ERROR(CheckStep(step));
  step_ = step;
  return absl::OkStatus();
}

void Session::Join() {
  if (std::exchange(join_requested_, true)) return;
  Post([this] {
    LRD_RETURN_IF_ERROR(JoinRegistry());
    LRD_RETURN_IF_ERROR(Begin());
    return Admit();
  });
}

absl::Status Session::JoinRegistry() {
  const core::Config& config = driver_->engine().parts().config;
  v1::DeclareRequest declare;
  v1::JoinRequest join;
  v1::Member& member = *join.mutable_member();
  std::optional<multicast::Segment> segment;
  {
    const Driver::Lock lock = driver_->Acquire();
    *declare.mutable_declaration() = driver_->engine().Declaration();
    *member.mutable_data_address() = ToProto(driver_->link().own().address());
    member.set_datagram_size(driver_->link().interface().mtu - net::kUdpAndIpHeaders);
    member.set_join_id(net::RandomBytes(16));
    if (assignment_.settings().transport() == v1::TRANSPORT_AUTO) {
      LRD_ASSIGN_OR_RETURN(segment, driver_->ports().ShareMemory(member.join_id()));
    }
  }
  LRD_ASSIGN_OR_RETURN(v1::Routes routes,
                       Call(&rpc::Data::Declare, declare, "to record its classes"));
  if (routes.planned()) {
    // The others stand still from our join to our admission, so make sure that it can be had.
    LRD_RETURN_IF_ERROR(Call(&rpc::Time::GetStatus, v1::FederationRef(), "to admit it").status());
  }
  join.set_wire_version(net::kWireVersion);
  member.set_name(config.name);
  member.set_incarnation(config.incarnation);
  *member.mutable_terms() = assignment_.role().terms();

  *member.mutable_clock_address() = ToProto(driver_->clock().address());
  member.set_step_ns(step_.length.count() / step_.parts);
  member.set_life_port(life_sign_->address().port);
  member.set_regulating(config.regulating);
  member.set_constrained(config.constrained);
  const Instant asked = Now();
  LRD_ASSIGN_OR_RETURN(v1::JoinResponse response,
                       Call(&rpc::Registry::Join, join, "to let it join"));

  const Driver::Lock lock = driver_->Acquire();
  ticket_ = {std::move(member), std::move(response), asked, std::move(routes),
             assignment_.save_round()};
  ticket_.segment = std::move(segment);
  for (auto follow : {&Session::WatchViews, &Session::WatchPace, &Session::SendHeartbeats,
                      &Session::SendReports}) {
    followers_.emplace_back(follow, this);
  }
  return absl::OkStatus();
}

absl::Status Session::Begin() {
  core::Engine& engine = driver_->engine();
  Driver::Lock lock = driver_->Acquire();
  driver_->WaitAside(lock, [&] { return view_.started() || stopping_ || !engine.failure().ok(); });
  if (!view_.started()) return absl::CancelledError("the run never started");
  if (!ticket_.routes.planned()) {
    lock.unlock();
    LRD_ASSIGN_OR_RETURN(v1::Routes routes,
                         Call(&rpc::Data::Plan, v1::FederationRef(), "to plan the routes"));
    lock.lock();
    ticket_.routes = std::move(routes);
  }
  SocketLink& link = driver_->link();
  const v1::Transport transport = assignment_.settings().transport();
  ticket_.always_multicast = transport == v1::TRANSPORT_MULTICAST;
  ticket_.multicast = ticket_.always_multicast ||
                      (transport == v1::TRANSPORT_AUTO && !link.interface().IsLoopback());
  ticket_.socket_buffer_size = link.own().receive_buffer_size();
  if (ticket_.multicast)
    LRD_RETURN_IF_ERROR(
        link.OpenGroups({ticket_.routes.first_group(),
                         static_cast<uint16_t>(assignment_.settings().first_port())}));
  engine.Begin(ticket_, &link, Now());
  InstallView();
  driver_->Notify();
  return absl::OkStatus();
}

absl::Status Session::Admit() {
  core::Engine& engine = driver_->engine();
  Driver::Lock lock = driver_->Acquire();
  driver_->WaitAside(
      lock, [&] { return engine.earliest_start() || stopping_ || !engine.failure().ok(); });
  if (!engine.earliest_start()) return absl::CancelledError("the peers never answered");
  v1::AdmitRequest request;
  request.set_member(ticket_.response.member());
  request.set_name(ticket_.member.name());
  request.set_lookahead_ns(engine.time().lookahead().count());
  *request.mutable_earliest() = core::ToProto(*engine.earliest_start());
  if (step_.length > Time(0)) {
    request.mutable_step()->set_ns(step_.length.count());
    request.mutable_step()->set_parts(step_.parts);
  }
  lock.unlock();
  LRD_ASSIGN_OR_RETURN(const v1::Admission admission,
                       Call(&rpc::Time::Admit, request, "to admit it"));
  lock.lock();
  engine.Start(Duration(admission.start_ns()));
  return absl::OkStatus();
}

void Session::WatchViews() {
  v1::MemberRef ref;
  ref.set_federation(assignment_.federation());
  ref.set_member(ticket_.response.member());
  Fail(client_->Watch(&rpc::Registry::Watch, ref, [&](const v1::View& view) {
    const Driver::Lock lock = driver_->Acquire();
    if (view.number() <= view_.number()) return true;
    // What was sent just before a failure or a loss is what one most wants to see.
    if (assignment_.role().terms().recorder()) {
      if (!view.error().empty()) return true;
      driver_->Pump();
    }
    const absl::Status status = core::CheckView(view, ref.member());
    if (status.ok()) {
      view_ = view;
      if (driver_->engine().begun()) InstallView();
    } else if (!leaving_) {
      driver_->engine().Fail(status);
    }
    driver_->Notify();
    return status.ok();
  }));
}

void Session::InstallView() {
  DescribePaths(/*of_members=*/false, paths_of_leavers_);
  driver_->ports().OnView(view_, ticket_.response);
  timing_->OnView(view_, ticket_.response);
  for (const v1::Member& member : view_.members()) {
    seen_regulator_ |= member.regulating() && member.id() != ticket_.response.member();
  }
}

void Session::Redeclare() { redeclare_ = join_requested_; }

void Session::Slip() {
  Post([this] {
    timing_->Slip();
    return absl::OkStatus();
  });
}

void Session::Reach(const std::string& label, uint32_t count) {
  sync_label_ = label;
  sync_count_ = count;
  v1::ReachRequest request;
  request.set_member(ticket_.response.member());
  request.set_label(label);
  request.set_count(count);
  Post([this, request] {
    return Call(&rpc::Registry::Reach, request, "to note a sync point").status();
  });
}

bool Session::HasPassed(const std::string& label, uint32_t count) const {
  const auto point = std::ranges::find(view_.sync_points(), label, &v1::SyncPoint::label);
  return point != view_.sync_points().end() && point->passed() >= count;
}

void Session::Leave(v1::Outcome outcome) {
  v1::FinishRequest finish;
  finish.set_name(ticket_.member.name());
  finish.set_incarnation(assignment_.incarnation());
  *outcome.mutable_report() = MakeReport();
  *finish.mutable_outcome() = std::move(outcome);
  // An observer may outlast the run and its services, and nothing depends on its leaving.
  const bool observer = assignment_.role().terms().observer();
  Post([this, finish, observer, leave = driver_->engine().LeaveRequest()] {
    const Instant deadline = observer ? Now() + kQuickCall : kNever;
    absl::Status status =
        Call(&rpc::TaskGroups::Finish, finish, "to take its results", deadline).status();
    Driver::Lock lock = driver_->Acquire();
    leaving_ = status.ok() || observer;
    lock.unlock();
    if (status.ok())
      status = Call(&rpc::Registry::Leave, leave, "to let it leave", deadline).status();
    lock.lock();
    left_ = status.ok() || observer;
    return status;
  });
}

void Session::Abandon(const std::string& reason) {
  {
    const Driver::Lock lock = driver_->Acquire();
    driver_->Update();  // What it sent last may tell why it has to go.
    driver_->engine().Fail(absl::AbortedError(reason));
    if (!join_requested_ || left_) return;
  }
  v1::EvictRequest request;
  request.set_federation(assignment_.federation());
  request.set_name(assignment_.role().name());
  request.set_incarnation(assignment_.incarnation());
  request.set_reason(model::AsUtf8(reason));
  client_->Call(&rpc::Registry::Evict, request, Now() + kQuickCall).IgnoreError();
}

bool Session::RegulatorsHaveGone() const {
  if (assignment_.role().terms().recorder()) return false;  // Its launcher tells it when to stop.
  const core::TimeKeeper& time = driver_->engine().time();
  return view_.closed() || (seen_regulator_ && time.started() && time.Bound().IsForever());
}

}  // namespace lrd::sdk
