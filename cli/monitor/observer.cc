#include "cli/monitor/observer.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include "absl/strings/str_cat.h"

namespace lrd::monitor {
namespace {

constexpr Time kTick = std::chrono::milliseconds(10);
constexpr Time kResignTimeout = std::chrono::milliseconds(500);

}  // namespace

Observer::Observer(Options options)
    : thread_([this, options = std::move(options)](const std::stop_token& stop) {
        Run(stop, options);
      }) {}

void Observer::Want(const std::vector<std::string>& classes) {
  const std::lock_guard lock(mutex_);
  for (const std::string& name : classes) {
    // LRD's own, such as the copies that go to a recorder.
    if (!name.starts_with("lrd:") && wanted_.insert(name).second) unsubscribed_.push_back(name);
  }
}

void Observer::OnReports(Time reached, bool stuck) {
  const std::lock_guard lock(mutex_);
  progress_.time = std::max(progress_.time, reached);
  stuck_ = stuck;
}

void Observer::Look(absl::FunctionRef<void(const Scene&)> look) const {
  const std::lock_guard lock(mutex_);
  look(scene_);
}

Observer::Progress Observer::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

void Observer::Run(const std::stop_token& stop, Options options) {
  bool leaving = false;
  options.observer = true;
  options.regulating = options.constrained = false;
  options.log = [](const std::string&) {};
  options.interrupted = [&] { return stop.stop_requested() && !leaving; };
  std::string trouble;
  try {
    Federate federate(options);
    try {
      AwaitStart(stop, federate);
      Follow(stop, federate);
    } catch (const Error& error) {
      if (error.code() != Error::Code::kCancelled) throw;
    }
    leaving = true;
    federate.Resign(progress().started ? kResignTimeout : Time(0));
  } catch (const std::exception& error) {
    // Not even a lack of memory may end the process, which may have the run's services in it.
    if (!leaving) trouble = absl::StrCat("the monitor cannot follow the objects: ", error.what());
  }
  const std::lock_guard lock(mutex_);
  progress_.done = true;
  progress_.trouble = trouble;
}

void Observer::AwaitStart(const std::stop_token& stop, Federate& federate) {
  federate.OnDeparture([this](const Departure& departure) {
    const std::lock_guard lock(mutex_);
    progress_.gaps += departure.kind == Departure::Kind::kMissed ? 1 : 0;
    scene_.OnDeparture(departure);
  });
  for (bool started = false; !started && !stop.stop_requested();) {
    Subscribe(federate);
    try {
      federate.Start(kTick);
      started = true;
    } catch (const Error& error) {
      if (error.code() != Error::Code::kTimedOut) throw;
    }
    const std::lock_guard lock(mutex_);
    progress_.started = started;
  }
}

void Observer::Follow(const std::stop_token& stop, Federate& federate) {
  // In a paced run, SimulationTime() is only the time that is due. The messages show how far the
  // members are behind that.
  Time lag{0};
  for (Time seen{0}; !stop.stop_requested() && !federate.finished();) {
    Subscribe(federate);
    // A wait within the SDK would spin, on a core that the federates may need.
    if (federate.Poll() == 0) std::this_thread::sleep_for(kTick);
    const Time due = federate.SimulationTime();
    if (due == kForever) continue;
    const std::lock_guard lock(mutex_);
    if (std::exchange(seen, newest_) != newest_) lag = std::max(due - newest_, Time(0));
    if (!stuck_) progress_.time = std::max(progress_.time, due - lag);
    scene_.AdvanceTo(progress_.time);
  }
}

void Observer::Subscribe(Federate& federate) {
  std::unique_lock lock(mutex_);
  const std::vector<std::string> names = std::exchange(unsubscribed_, {});
  lock.unlock();
  const auto show = [this](const Message& message) {
    const std::lock_guard lock(mutex_);
    if (message.timestamped) newest_ = std::max(newest_, message.time);
    scene_.OnMessage(message);
  };
  for (const std::string& name : names) {
    try {
      federate.Subscribe(name, show, show);
    } catch (const Error& error) {
      // Anybody with the credential can declare a class that the object model lacks.
      if (error.code() > Error::Code::kAlreadyExists) throw;
    }
  }
}

}  // namespace lrd::monitor
