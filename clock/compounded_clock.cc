#include "clock/compounded_clock.h"

#include <algorithm>
#include <ctime>

#include "net/status.h"

namespace lrd::clock {
namespace {

constexpr size_t kDatagramSize = Packet::kSize + net::kSealOverhead;

// Unlike the steady clock, NTP does not slew this one.
Duration RawCounter() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec);
}

}  // namespace

absl::StatusOr<std::unique_ptr<CompoundedClock>> CompoundedClock::Open(
    const net::Interface& interface) {
  LRD_ASSIGN_OR_RETURN(net::UdpSocket socket, net::UdpSocket::Open(interface));
  LRD_RETURN_IF_ERROR(socket.EnableTimestamps());
  LRD_ASSIGN_OR_RETURN(net::Waker waker, net::Waker::Create());
  return std::unique_ptr<CompoundedClock>(new CompoundedClock(std::move(socket), std::move(waker)));
}

CompoundedClock::CompoundedClock(net::UdpSocket socket, net::Waker waker)
    : socket_(std::move(socket)), waker_(std::move(waker)) {}

CompoundedClock::~CompoundedClock() {
  thread_.request_stop();
  waker_.Wake();
}

void CompoundedClock::SetMembers(uint32_t self, uint32_t beacon_sender,
                                 const std::vector<Member>& members) {
  const std::lock_guard lock(mutex_);
  std::map<uint32_t, Peer> peers;
  for (const Member& member : members) {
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
    synchronizer_.emplace(self, Synchronizer::kDefaultLockBound);
    thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  }
  synchronizer_->SetSender(beacon_sender, RawCounter());
  waker_.Wake();
}

Reading CompoundedClock::Read() const {
  const std::lock_guard lock(mutex_);
  return synchronizer_ ? synchronizer_->Read(RawCounter()) : Reading{};
}

void CompoundedClock::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    Receive();
    if (const std::optional<Packet> beacon = synchronizer_->MaybeBeacon(RawCounter())) {
      for (const auto& [id, peer] : peers_) Send(id, peer.address, *beacon);
    }
    const std::optional<Duration> next = synchronizer_->next_beacon();
    lock.unlock();
    waker_.Sleep(next ? Now() + (*next - RawCounter()) : kNever, {socket_.fd()});
  }
}

void CompoundedClock::Receive() {
  char buffer[kDatagramSize];
  // Bounded, so that a flood cannot keep the lock from readers.
  for (int i = 0; i < 64; ++i) {
    const auto arrival = socket_.ReceiveStamped(absl::MakeSpan(buffer));
    if (!arrival) return;
    const Duration arrived = RawCounter() - arrival->age;
    const absl::Span<char> datagram(buffer, arrival->size);
    const std::optional<net::SealHeader> header = net::PeekHeader(datagram);
    if (!header || header->destination != self_) continue;
    const auto peer = peers_.find(header->sender);
    std::string_view contents;
    if (peer == peers_.end() ||
        peer->second.opener.Open(*header, datagram, contents) != net::Opener::Result::kOpened) {
      continue;
    }
    const std::optional<Packet> packet = Packet::Parse(contents);
    if (!packet) continue;
    if (const auto answer = synchronizer_->OnPacket(peer->first, *packet, arrived, RawCounter())) {
      Send(peer->first, peer->second.address, *answer);
    }
  }
}

void CompoundedClock::Send(uint32_t to, const net::Address& address, const Packet& packet) {
  char datagram[kDatagramSize];
  packet.Serialize().copy(datagram + net::kSealHeaderSize, Packet::kSize);
  sealer_->Seal(to, datagram, Packet::kSize);
  socket_.Send(address, {datagram, kDatagramSize}, kDatagramSize);
}

}  // namespace lrd::clock
