// A federate for the tests of real processes. It steps, checks that it gets every other puppet's
// every step, says what it sees, and misbehaves as its parameters ask. It resigns at the end of the
// run, or once its folder has a file named "stop".

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>

#include "lrd/federate.h"

namespace {

using std::chrono_literals::operator""ms;

void Play(lrd::Federate& federate) {
  std::cout << "pid " << getpid() << " incarnation " << federate.incarnation() << '\n';
  const bool observer = federate.Parameter("observer", false);
  const auto crash_at = federate.Parameter("crash_at", lrd::kForever);
  const auto compute_at = federate.Parameter("compute_at", lrd::kForever);
  const lrd::ObjectId self = observer ? 0 : federate.Register(federate.Publish("Puppet"), "self");

  std::map<std::string, lrd::Time, std::less<>> last;
  federate.Subscribe("Puppet", [&](const lrd::Message& m) {
    if (m.kind == lrd::Message::Kind::kDiscover) std::cout << "discovered " << m.sender << '\n';
    if (m.kind != lrd::Message::Kind::kUpdate || !m.Find("step") || observer) return;
    const auto [known, first] = last.emplace(m.sender, m.time);
    if (!first && std::exchange(known->second, m.time) + 1ms != m.time) {
      throw std::runtime_error("a step of " + known->first + " is missing");
    }
  });
  federate.OnDeparture([&](const lrd::Departure& departure) {
    const std::string name(departure.name);
    if (departure.kind == lrd::Departure::Kind::kLost ||
        departure.kind == lrd::Departure::Kind::kRestarting) {
      std::cout << "lost " << name << " at " << departure.time / 1ms << " after step "
                << last[name] / 1ms << '\n';
    }
    last.erase(name);
  });

  while (federate.Step() && !std::filesystem::exists("stop")) {
    const int64_t step = federate.now() / 1ms;
    if (step % 100 == 0) std::cout << "step " << step << '\n';
    if (federate.now() == crash_at && federate.incarnation() == 1) std::abort();
    if (federate.now() == compute_at)
      std::this_thread::sleep_for(federate.Parameter<lrd::Time>("compute"));
    if (!observer) federate.Update(self, {{"step", step}});
    std::this_thread::sleep_for(1ms);
  }
  federate.Report("steps", federate.now() / 1ms);
  federate.Resign();
}

}  // namespace

int main() try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  lrd::Options options;
  options.step = 1ms;
  options.warn_after = 500ms;
  lrd::Federate federate(options);
  Play(federate);
} catch (const std::exception& error) {
  std::cout << "error: " << error.what() << '\n';
  return 1;
}
