#include "federates/sdk/ports.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "net/status.h"

namespace lrd::sdk {
namespace {

using multicast::Segment;

// A neighbour rings for its datagrams, but the kernel may deliver one after the ring.
constexpr unsigned kRareTurn = 128;
// More than credit allows to be waiting, unless the datagrams are a stranger's.
constexpr int kMostBatches = 64;

}  // namespace

absl::StatusOr<Segment> Ports::ShareMemory(const std::string& join_id) {
  LRD_ASSIGN_OR_RETURN(neighbourhood_, Neighbourhood::Open(join_id));
  segment_ = &neighbourhood_->segment();
  return neighbourhood_->segment();
}

void Ports::OnView(const v1::View& view, const v1::JoinResponse& ticket) {
  link_.OnView(view);
  engine_.OnView(view, Now());
  if (neighbourhood_) {
    neighbourhood_->OnView(view, ticket);
    neighbourhood_->Update(engine_.transport(), Now());
  }
  link_.set_neighbours(engine_.transport().neighbour_count());
}

bool Ports::Read(Instant now, bool thorough) {
  if (!neighbourhood_) return ReadSockets(now, thorough);
  const bool rare_turn = ++reads_ % kRareTurn == 0;
  if (neighbourhood_->is_busy() && (thorough || rare_turn))
    neighbourhood_->Update(engine_.transport(), now);
  const bool shared = engine_.ReadNeighbours(now);
  link_.set_neighbours(engine_.transport().neighbour_count());
  thorough |= neighbourhood_->segment().Take(Segment::kDatagram) != 0;
  // A system call costs as much as the rest of a step in shared memory.
  if (engine_.transport().has_only_neighbours() && !(thorough || rare_turn || sockets_were_busy_))
    return shared;
  return ReadSockets(now, thorough) || shared;
}

bool Ports::ReadSockets(Instant now, bool thorough) {
  const auto take = [&](absl::Span<char> datagram) { engine_.OnDatagram(datagram, now); };
  // Repairs come to one socket and data to the other, and either would seem lost if it were left.
  sockets_were_busy_ = link_.Receive(thorough || engine_.transport().has_gaps(), take);
  for (int batch = 0; batch < kMostBatches && engine_.transport().may_be_behind(); ++batch) {
    if (!link_.Receive(/*thorough=*/true, take)) break;
  }
  return sockets_were_busy_;
}

void Ports::Sleep(Lock& lock, const net::Waker& waker, Instant until, bool listen) {
  listen &= engine_.begun() && engine_.failure().ok();
  std::vector<int> watched;
  if (listen) watched = link_.descriptors();
  const bool neighbours = listen && neighbourhood_;
  if (neighbours) std::ranges::copy(neighbourhood_->descriptors(), std::back_inserter(watched));
  const bool no_news = !neighbours || engine_.transport().PrepareToSleep(Segment::kOnSockets);
  lock.unlock();
  if (no_news) waker.Sleep(until, watched);
}

bool Ports::SleepInCall(Lock& lock, Instant until, const std::atomic<bool>& cancelled) {
  const bool by_futex = engine_.begun() && neighbourhood_ && !neighbourhood_->is_busy() &&
                        engine_.transport().has_only_neighbours();
  if (!by_futex) {
    Sleep(lock, caller_waker_, until, /*listen=*/true);
  } else if (engine_.transport().PrepareToSleep(Segment::kOnFutex) && !cancelled &&
             !sockets_were_busy_) {
    lock.unlock();
    net::SleepOnFutex(&segment_.load()->futex(), Segment::kOnFutex, until);
  }
  if (!lock.owns_lock()) lock.lock();
  if (neighbourhood_) neighbourhood_->segment().EndSleep();
  return !by_futex;
}

void Ports::Nap(Lock& lock, Instant until) {
  if (sockets_were_busy_) return;
  Sleep(lock, caller_waker_, until, /*listen=*/false);
  lock.lock();
}

void Ports::WakeCaller() {
  const Segment* segment = segment_;
  if (segment != nullptr && segment->futex() == Segment::kOnFutex &&
      segment->EndSleep() == Segment::kOnFutex) {
    net::WakeFutex(&segment->futex());
  } else {
    caller_waker_.Wake();
  }
}

}  // namespace lrd::sdk
