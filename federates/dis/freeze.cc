#include "federates/dis/freeze.h"

#include <algorithm>
#include <utility>

namespace lrd::dis {
namespace {

constexpr Duration kOrderEvery = std::chrono::seconds(1);
// Many senders leave the time unset, or have no real clock. One further off means now.
constexpr double kLongestWaitSeconds = 600;

bool Matches(uint16_t address, uint16_t own) { return address == own || address == kAll; }

}  // namespace

std::optional<Body> Freeze::OnEvent(const Body& event, const Moment& now) {
  const Request* request = RequestIn(event);
  if (!settings_.obey_freeze || request == nullptr) return std::nullopt;
  const Id& to = request->receiver;
  if (!Matches(to.site, settings_.site) || !Matches(to.application, settings_.application) ||
      !Matches(to.number, 0))
    return std::nullopt;
  const double wait = request->real_time.ToSeconds() - Seconds(now.utc);
  waiting_ = {std::holds_alternative<StopFreeze>(event), now.wall};
  if (wait > 0 && wait <= kLongestWaitSeconds) waiting_->due += Duration(std::llround(wait * 1e9));
  return Acknowledge{{.receiver = request->origin, .number = request->number}, waiting_->pause};
}

std::optional<bool> Freeze::TakeOrder(const Moment& now) {
  if (!waiting_ || now.wall < std::max(waiting_->due, next_order_at_)) return std::nullopt;
  next_order_at_ = now.wall + kOrderEvery;
  const bool pause = std::exchange(waiting_, std::nullopt)->pause;
  if (pause != now.paused) obeyed_ = pause;
  return pause;
}

std::optional<Body> Freeze::TakeAnnouncement(const Moment& now) {
  if (std::exchange(paused_, now.paused) == now.paused) return std::nullopt;
  if (std::exchange(obeyed_, std::nullopt) == now.paused || !settings_.announce_freeze)
    return std::nullopt;
  const Request request{.receiver = {kAll, kAll, kAll},
                        .real_time = ClockTime::From(now.utc),
                        .number = ++last_request_};
  if (!now.paused) return StartResume{request, ClockTime::From(now.time)};
  return StopFreeze{request, StopFreeze::kRecess, StopFreeze::kTransmit | StopFreeze::kReceive};
}

}  // namespace lrd::dis
