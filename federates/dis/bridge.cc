#include "federates/dis/bridge.h"

#include <chrono>
#include <future>
#include <optional>

#include "absl/strings/str_cat.h"
#include "federates/dis/exporter.h"
#include "federates/dis/freeze.h"
#include "federates/dis/importer.h"
#include "federates/dis/inbound.h"
#include "federates/dis/network.h"
#include "federates/dis/outbound.h"
#include "federates/dis/rpr.h"
#include "lrd/federate.h"
#include "net/status.h"
#include "net/waker.h"

namespace lrd::dis {
namespace {

constexpr size_t kBundleSize = 1400;
constexpr Duration kResignTimeout = std::chrono::seconds(10);

class Bridge : Inbound::Delegate {
 public:
  Bridge(const Settings* settings, const Options* options, Network* network, Federate* federate,
         const SetPaused* set_paused)
      : settings_(*settings),
        options_(*options),
        network_(*network),
        federate_(*federate),
        set_paused_(*set_paused) {}

  // These two throw what the SDK throws.
  absl::Status Run();
  void ReportCounts();
  // Tells the exercise that its entities have gone.
  void Withdraw();

 private:
  absl::Status Declare();
  absl::Status ReadPace();
  void Tick();
  void Obey();
  void Transmit();

  void OnEntity(const EntityState& entity, const EntityState* before) override {
    importer_->OnEntity(entity, before);
  }
  void OnEntityGone(const Id& id) override { importer_->OnEntityGone(id); }
  void OnEvent(const Body& event) override;
  void OnSkip(Skip skip, std::string_view cause) override;
  void LogFirst(std::string_view kind, std::string_view cause) const;
  void Count(uint64_t& count, std::string_view kind, std::string_view cause) const;

  const Settings& settings_;
  const Options& options_;
  Network& network_;
  Federate& federate_;
  const SetPaused& set_paused_;

  Outbound outbound_{&settings_};
  Inbound inbound_{&settings_, &outbound_, this};
  Freeze freeze_{&settings_};
  std::optional<Importer> importer_;
  std::optional<Exporter> exporter_;
  std::future<absl::Status> obeying_;

  Moment now_;
  net::Address heard_from_;
  uint64_t sent_ = 0;
  uint64_t send_failures_ = 0;
  uint64_t unusable_ = 0;
};

absl::Status Bridge::Declare() {
  if (!federate_.HasClass(kEntityClass) && (settings_.takes_in() || settings_.classes.empty())) {
    return absl::FailedPreconditionError(
        absl::StrCat("the run has no class ", kEntityClass,
                     ". Put the RPR FOM, or LRD's rpr_subset.xml, in its 'fom'; or only send, with "
                     "'direction: out' and 'classes' in the bridge's settings"));
  }
  for (const std::string_view name : kInteractionClasses) {
    if (federate_.HasClass(kEntityClass) && !federate_.HasClass(name))
      options_.log(absl::StrCat("the run has no class ", name, ", so that is not bridged"));
  }
  try {
    if (settings_.takes_in()) importer_.emplace(&federate_, &outbound_);
  } catch (const Error& error) {
    return absl::FailedPreconditionError(
        absl::StrCat(error.what(), "; a bridge with --direction out publishes nothing"));
  }
  if (settings_.sends_out()) {
    exporter_.emplace(&federate_, &settings_, &outbound_,
                      [this](std::string_view cause) { Count(unusable_, "unusable", cause); });
  }
  return absl::OkStatus();
}

absl::Status Bridge::ReadPace() {
  const Pace pace = federate_.pace();
  if (pace.rate == 0) {
    return absl::FailedPreconditionError(
        "DIS goes by the wall clock, and this run is not paced. Give it a rate: `lrd run --rate "
        "1`, or `lrd rate 1` while it runs");
  }
  const Time time = federate_.SimulationTime();
  now_ = {Now(), time, pace.rate, pace.paused, std::chrono::system_clock::now().time_since_epoch()};
  return absl::OkStatus();
}

absl::Status Bridge::Run() {
  LRD_ASSIGN_OR_RETURN(const net::Waker waker, net::Waker::Create());
  LRD_RETURN_IF_ERROR(Declare());
  try {
    federate_.Start();
  } catch (const Error& error) {
    if (error.code() != Error::Code::kWrongState) throw;
    return absl::FailedPreconditionError(
        "in a run with checkpoints, a bridge needs 'direction: out'");
  }
  LRD_RETURN_IF_ERROR(ReadPace());
  options_.log(absl::StrCat("bridging DIS exercise ", settings_.exercise, " ", network_.Describe(),
                            ", as site ", settings_.site, ", application ", settings_.application));
  for (Instant tick_at = now_.wall; !federate_.finished() && !options_.interrupted();) {
    federate_.Poll();
    LRD_RETURN_IF_ERROR(ReadPace());
    const bool heard = network_.Receive([&](std::string_view datagram, const net::Address& from) {
      heard_from_ = from;
      inbound_.OnDatagram(datagram, now_.wall, now_.rate);
    });
    if (now_.wall >= tick_at) {
      tick_at = now_.wall + Outbound::kTick;
      Tick();
    }
    if (!heard) waker.Sleep(tick_at, {network_.fd()});
  }
  // The others may leave before their last messages are due.
  if (exporter_ && federate_.finished()) exporter_->Release(federate_.until(), now_);
  return absl::OkStatus();
}

void Bridge::Tick() {
  if (exporter_) exporter_->OnTick(now_);
  if (std::optional<Body> announcement = freeze_.TakeAnnouncement(now_))
    outbound_.Send(*std::move(announcement), now_.wall);
  Transmit();
  inbound_.OnTick(now_.wall);
  Obey();
}

void Bridge::Obey() {
  if (obeying_.valid()) {
    if (obeying_.wait_for(Duration(0)) != std::future_status::ready) return;
    if (const absl::Status status = obeying_.get(); !status.ok())
      options_.log(absl::StrCat("could not obey the exercise: ", status.message()));
  }
  // The members may take long to agree, and the heartbeats must go on meanwhile.
  if (const std::optional<bool> pause = freeze_.TakeOrder(now_))
    obeying_ = std::async(std::launch::async, set_paused_, *pause);
}

void Bridge::Transmit() {
  std::vector<Body> bodies = outbound_.Take(now_);
  if (!settings_.sends_out()) return;
  sent_ += bodies.size();
  // Marked as relative, since nothing says that the system clock is true.
  const Header header{settings_.version, settings_.exercise, ClockTime::From(now_.utc).timestamp};
  for (const std::string& datagram :
       ToDatagrams(header, std::move(bodies), settings_.bundle ? kBundleSize : 0)) {
    if (const absl::Status status = network_.Send(datagram); !status.ok())
      Count(send_failures_, "send_failures", status.message());
  }
}

void Bridge::Withdraw() {
  outbound_.RemoveAll(now_);
  Transmit();
}

void Bridge::OnEvent(const Body& event) {
  importer_->OnEvent(event);
  if (std::optional<Body> answer = freeze_.OnEvent(event, now_))
    outbound_.Send(*std::move(answer), now_.wall);
}

void Bridge::OnSkip(Skip skip, std::string_view cause) {
  LogFirst(kSkipNames[static_cast<int>(skip)],
           absl::StrCat("skipped a PDU from ", heard_from_.ToString(), ": ", cause));
}

void Bridge::Count(uint64_t& count, std::string_view kind, std::string_view cause) const {
  if (count++ == 0) LogFirst(kind, cause);
}

void Bridge::LogFirst(std::string_view kind, std::string_view cause) const {
  options_.log(absl::StrCat(cause, " (more are only counted, as ", kind, ")"));
}

void Bridge::ReportCounts() {
  std::string line = "DIS:";
  const auto report = [&](std::string_view name, uint64_t count) {
    federate_.Report(name, count);
    absl::StrAppend(&line, " ", name, "=", count);
  };
  report("sent", sent_);
  report("taken", inbound_.taken());
  for (size_t i = 0; i < kSkipNames.size(); ++i) {
    if (const uint64_t count = inbound_.skipped(static_cast<Skip>(i))) report(kSkipNames[i], count);
  }
  if (unusable_ != 0) report("unusable", unusable_);
  if (send_failures_ != 0) report("send_failures", send_failures_);
  options_.log(line);
}

}  // namespace

absl::Status RunBridge(const Settings& settings, Options options, const SetPaused& set_paused) {
  if (settings.obey_freeze && !settings.takes_in())
    return absl::InvalidArgumentError("a bridge with direction 'out' hears no Stop/Freeze to obey");
  if (settings.announce_freeze && !settings.sends_out())
    return absl::InvalidArgumentError(
        "a bridge with direction 'in' sends no Stop/Freeze to announce");
  LRD_ASSIGN_OR_RETURN(Network network, Network::Open(settings));
  bool resigning = false;
  options.regulating = options.constrained = false;
  options.observer = !settings.takes_in();
  options.interrupted = [&resigning, asked = options.interrupted] { return !resigning && asked(); };
  absl::Status status;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.code() != Error::Code::kCancelled) status.Update(absl::AbortedError(error.what()));
    }
  };
  attempt([&] {
    Federate federate(options);
    Bridge bridge(&settings, &options, &network, &federate, &set_paused);
    attempt([&] { status = bridge.Run(); });
    bridge.Withdraw();
    resigning = true;
    if (status.ok()) bridge.ReportCounts();
    federate.Resign(kResignTimeout);
  });
  return status;
}

}  // namespace lrd::dis
