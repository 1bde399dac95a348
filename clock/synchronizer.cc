#include "clock/synchronizer.h"

#include <algorithm>
#include <utility>

#include "net/bytes.h"

namespace lrd::clock {
namespace {

using std::chrono_literals::operator""ms;

constexpr int kRoundsToLock = 10;
// Beacons come fast until everyone has had time to lock.
constexpr int kQuickBeacons = 32;
constexpr Duration kQuickInterval = 15ms;
constexpr Duration kInterval = 125ms;
constexpr Duration kHoldoverAfter = 8 * kInterval;
// Keeps sums and differences of times from overflowing.
constexpr Duration kMaxTime(int64_t{1} << 60);

}  // namespace

std::string Packet::Serialize() const {
  std::string bytes(kSize, '\0');
  net::ByteWriter out(bytes.data());
  out.Fixed(kind);
  for (const Duration time : {t1, t2, t3}) out.Fixed(time.count());
  return bytes;
}

std::optional<Packet> Packet::Parse(std::string_view bytes) {
  net::ByteReader in(bytes);
  Packet packet{static_cast<Kind>(in.Fixed<uint8_t>())};
  for (Duration* time : {&packet.t1, &packet.t2, &packet.t3}) {
    *time = Duration(in.Fixed<int64_t>());
    if (*time < -kMaxTime || *time > kMaxTime) return std::nullopt;
  }
  if (bytes.size() != kSize || packet.kind < Kind::kBeacon || packet.kind > Kind::kResponse) {
    return std::nullopt;
  }
  return packet;
}

void Synchronizer::SetSender(uint32_t sender, Duration now) {
  if (std::exchange(sender_, sender) == sender) return;
  estimator_ = {};
  if (sender != self_) return;
  if (!mapping_) mapping_ = {.raw_zero = now};
  beacons_ = 0;
  next_beacon_ = now;
}

std::optional<Packet> Synchronizer::MaybeBeacon(Duration now) {
  if (sender_ != self_ || now < next_beacon_) return std::nullopt;
  next_beacon_ = now + (++beacons_ < kQuickBeacons ? kQuickInterval : kInterval);
  was_locked_ = true;
  return Packet{Packet::Kind::kBeacon};
}

std::optional<Duration> Synchronizer::next_beacon() const {
  return sender_ == self_ ? std::optional(next_beacon_) : std::nullopt;
}

std::optional<Packet> Synchronizer::OnPacket(uint32_t from, const Packet& packet, Duration arrived,
                                             Duration now) {
  if (packet.kind == Packet::Kind::kRequest && sender_ == self_) {
    return Packet{Packet::Kind::kResponse, packet.t1, mapping_->At(arrived), mapping_->At(now)};
  }
  if (from != sender_) return std::nullopt;
  if (packet.kind == Packet::Kind::kBeacon) return Packet{Packet::Kind::kRequest, now};
  if (packet.kind == Packet::Kind::kResponse && packet.t1 <= arrived) {
    estimator_.Add({packet.t1, packet.t2, packet.t3, arrived});
    mapping_ = estimator_.mapping();
    last_round_ = arrived;
    const bool good = estimator_.ErrorBound(arrived) <= lock_bound_;
    good_rounds_ = good ? std::min(good_rounds_ + 1, kRoundsToLock) : 0;
    was_locked_ |= good_rounds_ == kRoundsToLock;
  }
  return std::nullopt;
}

Reading Synchronizer::Read(Duration now) const {
  if (!mapping_) return {};
  if (sender_ == self_) return {mapping_->At(now), Duration(0), State::kLocked};
  const bool locked = good_rounds_ == kRoundsToLock && now - last_round_ < kHoldoverAfter;
  return {mapping_->At(now), estimator_.ErrorBound(now),
          locked        ? State::kLocked
          : was_locked_ ? State::kHoldover
                        : State::kAcquiring};
}

}  // namespace lrd::clock
