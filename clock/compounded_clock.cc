#include "clock/compounded_clock.h"

#include <utility>

#include "net/status.h"

namespace lrd::clock {

absl::StatusOr<std::unique_ptr<CompoundedClock>> CompoundedClock::Open(
    const net::Interface& interface, Options options) {
  LRD_ASSIGN_OR_RETURN(net::UdpSocket socket, net::UdpSocket::Open(interface));
  LRD_ASSIGN_OR_RETURN(net::Waker waker, net::Waker::Create());
  return std::unique_ptr<CompoundedClock>(
      new CompoundedClock(std::move(socket), std::move(waker), std::move(options)));
}

CompoundedClock::CompoundedClock(net::UdpSocket socket, net::Waker waker, Options options)
    : options_(std::move(options)), socket_(std::move(socket)), waker_(std::move(waker)) {
  Publish();
}

CompoundedClock::~CompoundedClock() {
  thread_.request_stop();
  waker_.Wake();
}

void CompoundedClock::SetMembers(uint32_t self, const std::vector<Member>& members,
                                 Duration lock_bound) {
  const std::lock_guard lock(mutex_);
  std::map<uint32_t, Peer> peers;
  std::vector<Synchronizer::Member> places;
  for (const Member& member : members) {
    places.push_back({member.id, member.host});
    // They cost every datagram on the host a little, so only where they are needed.
    if (member.host != members.front().host && !std::exchange(stamping_, true))
      socket_.EnableTimestamps();
    if (member.id == self) {
      if (!sealer_) sealer_.emplace(self, member.key);
    } else if (auto known = peers_.extract(member.id)) {
      peers.insert(std::move(known));
    } else {
      peers.emplace(member.id, Peer{member.address, net::Opener(member.key)});
    }
  }
  peers_ = std::move(peers);
  if (!synchronizer_) {
    self_ = self;
    synchronizer_.emplace(self, options_.discipline, static_cast<Port*>(this));
    thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  }
  synchronizer_->SetMembers(std::move(places), lock_bound, Counter());
  waker_.Wake();
}

Reading CompoundedClock::Read() const {
  for (;;) {
    const uint64_t version = version_.load(std::memory_order_acquire);
    const Reading reading = published_.Read(Counter(), []<typename T>(const T& field) {
      return std::atomic_ref(const_cast<T&>(field)).load(std::memory_order_acquire);
    });
    if (version % 2 == 0 && version_.load(std::memory_order_relaxed) == version) [[likely]] {
      return reading;
    }
    std::this_thread::yield();
  }
}

void CompoundedClock::Publish() {
  const Course course =
      synchronizer_ ? synchronizer_->course() : Course::Along({.counter = Counter()});
  ++version_;
  Course::ForEachField(
      [](auto& to, auto from) { std::atomic_ref(to).store(from, std::memory_order_release); },
      published_, course);
  ++version_;
}

void CompoundedClock::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    Receive();
    synchronizer_->set_relaxed(relaxed_);
    synchronizer_->OnTime(Counter());
    if (synchronizer_->course().known) Publish();
    const std::optional<Duration> next = synchronizer_->next_time();
    // A stamp that came late would keep the socket from ever being quiet.
    if (stamping_) socket_.TakeDepartureStamp();
    lock.unlock();
    waker_.Sleep(next ? Now() + (*next - Counter()) : kNever, {socket_.fd()});
  }
}

void CompoundedClock::Receive() {
  char buffer[kMaxPacketSize + net::kSealOverhead];
  // Bounded, so that a flood cannot hold up the beacons.
  for (int i = 0; i < 256; ++i) {
    const auto arrival = socket_.ReceiveStamped(absl::MakeSpan(buffer));
    if (!arrival) return;
    const StampConverter::Anchor anchor = StampConverter::ReadAnchor();
    const Duration arrived = Counter(converter_.ToRaw(arrival->stamp, anchor).value_or(anchor.raw));
    const absl::Span<char> datagram(buffer, arrival->size);
    const std::optional<net::SealHeader> header = net::PeekHeader(datagram);
    if (!header || header->destination != self_) continue;
    const auto peer = peers_.find(header->sender);
    std::string_view contents;
    if (peer == peers_.end() ||
        peer->second.opener.Open(*header, datagram, contents) != net::Opener::Result::kOpened) {
      continue;
    }
    if (const std::optional<Packet> packet = ParsePacket(contents)) {
      synchronizer_->OnPacket(peer->first, *packet, arrived, Counter());
    }
  }
}

Duration CompoundedClock::Send(uint32_t to, const Packet& packet) {
  char datagram[kMaxPacketSize + net::kSealOverhead];
  const size_t size = sealer_->Seal(
      to, datagram, Serialize(packet).copy(datagram + net::kSealHeaderSize, kMaxPacketSize));
  const Duration before = RawCounter();
  socket_.Send(peers_.at(to).address, {datagram, size}, size);
  if (!stamping_) return Counter(before);
  // If this datagram is still queued, an earlier one's stamp is no later than its own will be.
  const Duration stamp = socket_.TakeDepartureStamp();
  return Counter(
      std::max(before, converter_.ToRaw(stamp, StampConverter::ReadAnchor()).value_or(before)));
}

}  // namespace lrd::clock
