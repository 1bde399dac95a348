#include "clock/synchronizer.h"

#include <algorithm>
#include <utility>

namespace lrd::clock {
namespace {

constexpr Duration kInterval = std::chrono::microseconds(62'500);
// Beacons come faster for a while when there is a new host or a new sender.
constexpr Duration kQuickInterval = kInterval / 4;
// That lasts four times as long if some path is slow, and so probably uneven.
constexpr int kQuickRounds = 512;
constexpr int kRelaxedQuickRounds = 14;
constexpr Duration kSlowPath = std::chrono::microseconds(500);
// With nobody to calibrate, a course need only be kept fresh.
constexpr Duration kLoneInterval = 4 * kInterval;

}  // namespace

Synchronizer::Synchronizer(uint32_t self, Discipline::Kind discipline, Port* port)
    : self_(self), kind_(discipline), port_(*port) {}

void Synchronizer::SetMembers(std::vector<Member> members, Duration lock_bound, Duration now) {
  members_ = std::move(members);
  lock_bound_ = lock_bound;
  if (std::ranges::count(members_, sender_, &Member::id) == 0)
    SetSender(members_.front().id, term_ + 1, now);
  discipline_->set_lock_bound(lock_bound_);
  Elect();
  next_beacon_ = std::min(next_beacon_, now + kQuickInterval);
}

void Synchronizer::SetSender(uint32_t sender, uint32_t term, Duration now) {
  term_ = term;
  if (std::exchange(sender_, sender) == sender) return;
  discipline_ = kind_ == Discipline::Kind::kThesis ? NewThesisDiscipline() : NewDefaultDiscipline();
  discipline_->set_lock_bound(lock_bound_);
  round_ = 0;
  own_time_ = kNoTime;
  leaders_.clear();
  Elect();
  if (sender_ != self_) return;
  // One that takes over carries on along its own course.
  if (!course_.known) course_ = Course::Along({.counter = now});
  course_.known = true;
  next_beacon_ = now;
}

void Synchronizer::Elect() {
  std::map<uint32_t, uint32_t> leader_of;
  for (const Member& member : members_) {
    if (leader_of.emplace(member.host, member.id).second || member.id == sender_)
      leader_of[member.host] = member.id;
  }
  const uint32_t host = std::ranges::find(members_, self_, &Member::id)->host;

  neighbours_.clear();
  std::map<uint32_t, Leader> leaders;
  for (const Member& member : members_) {
    if (member.host == host && member.id != self_) neighbours_.push_back(member.id);
    if (member.host == host || member.id != leader_of[member.host]) continue;
    if (!leaders_.contains(member.id)) quick_rounds_ = kQuickRounds;
    leaders[member.id] = leaders_[member.id];
  }
  leaders_ = std::move(leaders);
}

void Synchronizer::Share() {
  for (const uint32_t neighbour : neighbours_) port_.Send(neighbour, course_);
}

void Synchronizer::OnPacket(uint32_t from, const Packet& packet, Duration arrived, Duration now) {
  if (std::ranges::count(members_, from, &Member::id) == 0) return;
  std::visit([&](const auto& p) { On(from, p, arrived, now); }, packet);
}

void Synchronizer::SeeBeacon(const BeaconPacket& beacon, Duration arrived, Duration now) {
  Discipline::Beacon seen{arrived - beacon.delay, beacon.time};
  if (beacon.last_mean != kNoTime && own_time_ != kNoTime && beacon.round == round_ + 1) {
    seen.mean_and_own = {beacon.last_mean, own_time_};
  }
  own_time_ = course_.known ? course_.At(seen.arrived) : kNoTime;
  round_ = beacon.round;
  if (discipline_->OnBeacon(seen, now, course_)) Share();
}

// ---- The sender.

std::optional<Duration> Synchronizer::next_time() const {
  return sender_ == self_ ? std::optional(next_beacon_) : std::nullopt;
}

void Synchronizer::OnTime(Duration now) {
  if (sender_ != self_ || now < next_beacon_) return;
  BeaconPacket beacon{.term = term_, .round = round_ + 1, .time = course_.At(now)};
  Duration lead{0};
  int clocks = 1;

  for (const auto& [id, leader] : leaders_) {
    if (leader.request.round != round_ || leader.request.time == kNoTime) continue;
    lead += leader.request.time - own_time_;
    ++clocks;
  }
  if (own_time_ != kNoTime) beacon.last_mean = own_time_ + lead / clocks;
  SeeBeacon(beacon, now, now);
  if (kind_ == Discipline::Kind::kDefault) {
    // It is right by definition, for as long as it runs.
    course_.measured = course_.locked_until = now + 4 * kLoneInterval;
    course_.bound = Duration(0);
    course_.skew_bound = 0;
    course_.was_locked = true;
    Share();
  }
  Duration left = now;
  for (auto& [id, leader] : leaders_) {
    leader.response = {.round = round_};
    for (beacon.index = 0; beacon.index < kBurst; ++beacon.index) {
      beacon.delay = left - now;
      left = port_.Send(id, beacon);
      leader.response.departures[beacon.index] = course_.At(left);
    }
  }
  const bool slow_path =
      std::ranges::any_of(leaders_, [](const auto& l) { return l.second.request.slow_path; });
  const int wanted = relaxed_ ? kRelaxedQuickRounds : slow_path ? kQuickRounds : kQuickRounds / 4;
  const bool quick = quick_rounds_ > kQuickRounds - wanted || !course_.was_locked;
  quick_rounds_ = std::max(quick_rounds_ - 1, 0);
  next_beacon_ = now + (quick                          ? kQuickInterval
                        : leaders_.empty() || relaxed_ ? kLoneInterval
                                                       : kInterval);
  MaybeHandOver();
}

// If most others seem wild, it is our own oscillator that is.
void Synchronizer::MaybeHandOver() {
  const auto seems_wild = [](const auto& entry) { return entry.second.request.wild; };
  const size_t wild = std::ranges::count_if(leaders_, seems_wild);
  if (wild < 2 || 2 * wild <= leaders_.size() || course_.wild) return;
  port_.Send(std::ranges::find_if(leaders_, seems_wild)->first, HandoverPacket{term_ + 1});
}

void Synchronizer::On(uint32_t from, const RequestPacket& request, Duration arrived,
                      Duration /*now*/) {
  const auto leader = leaders_.find(from);
  if (sender_ != self_ || leader == leaders_.end() || request.round != round_) return;
  leader->second.request = request;
  leader->second.response.arrivals[request.index] = course_.At(arrived);
  if (request.index == kBurst - 1) port_.Send(from, leader->second.response);
}

void Synchronizer::On(uint32_t from, const HandoverPacket& handover, Duration /*arrived*/,
                      Duration now) {
  if (from != sender_ || handover.term <= term_) return;
  // Back to our own frequency, which the old sender had pulled us from.
  const Line own{now, course_.At(now)};
  course_.old = course_.slew = course_.estimate = own;
  course_.wild = false;
  SetSender(self_, handover.term, now);
}

// ---- A leader.

void Synchronizer::On(uint32_t from, const BeaconPacket& beacon, Duration arrived, Duration now) {
  if (beacon.term > term_ || (beacon.term == term_ && from < sender_))
    SetSender(from, beacon.term, now);
  if (from != sender_ || beacon.round < round_) return;
  if (beacon.round > round_) {
    arrivals_ = departures_ = kNoTimes;
    SeeBeacon(beacon, arrived, now);
  }
  arrivals_[beacon.index] = arrived;
  if (beacon.index < kBurst - 1 || departures_[0] != kNoTime) return;
  RequestPacket request{.round = round_,

                        .wild = course_.wild,
                        .slow_path = course_.bound > kSlowPath,
                        .time = own_time_};
  for (; request.index < kBurst; ++request.index)
    departures_[request.index] = port_.Send(from, request);
}

void Synchronizer::On(uint32_t from, const ResponsePacket& response, Duration /*arrived*/,
                      Duration now) {
  if (from != sender_ || response.round != round_) return;
  std::optional<Limit> floor;
  std::optional<Limit> ceiling;
  for (int i = 0; i < kBurst; ++i) {
    const Limit down{arrivals_[i], response.departures[i]};
    const Limit up{departures_[i], response.arrivals[i]};
    if (down.counter != kNoTime && (!floor || down.lead() > floor->lead())) floor = down;
    if (up.counter != kNoTime && up.time != kNoTime && (!ceiling || up.lead() < ceiling->lead()))
      ceiling = up;
  }
  arrivals_ = kNoTimes;
  if (floor && ceiling && discipline_->OnExchange({*floor, *ceiling}, now, course_)) Share();
}

// ---- The others.

void Synchronizer::On(uint32_t from, const Course& course, Duration /*arrived*/, Duration now) {
  if (sender_ != self_ && std::ranges::count(neighbours_, from) != 0) course_.Follow(course, now);
}

}  // namespace lrd::clock
