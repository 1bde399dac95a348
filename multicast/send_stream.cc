#include "multicast/send_stream.h"

#include <algorithm>

namespace lrd::multicast {
namespace {

using std::chrono_literals::operator""us;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

constexpr Duration kMinTailTimeout = 100us;
constexpr Duration kMaxTailTimeout = 5ms;
constexpr Duration kMaxProbeInterval = 40ms;
constexpr Duration kOpenInterval = 20ms;
constexpr int kTailRepeats = 3;
constexpr int kRestsPerAsking = 16;

// Every other member may be asking as many at the same time.
Duration TimeToAsk(int64_t receivers, int times = 1) {
  return std::min<Duration>(times * receivers * receivers * 20us, 2s);
}

}  // namespace

bool SendStream::AddReceiver(MemberId id, bool observer, Instant now) {
  if (std::ranges::count(receivers_, id, &Receiver::id) != 0) return false;
  receivers_.push_back({.id = id,
                        .observer = observer,
                        .start = head(),
                        .held = head(),
                        .limit = head(),
                        .seen = head()});
  Settle();
  ProbeSoon(now);
  return true;
}

void SendStream::RemoveReceiver(MemberId id) {
  std::erase_if(receivers_, [id](const Receiver& receiver) { return receiver.id == id; });
  Settle();
}

void SendStream::SetNeighbour(MemberId id) {
  const auto receiver = std::ranges::find(receivers_, id, &Receiver::id);
  if (receiver == receivers_.end()) return;
  receiver->neighbour = true;
  Settle();
}

void SendStream::Excuse(MemberId id) {
  const auto receiver = std::ranges::find(receivers_, id, &Receiver::id);
  if (receiver != receivers_.end()) receiver->excused = head();
}

bool SendStream::OnAck(MemberId from, const AckFrame& ack, Instant now) {
  const auto receiver = std::ranges::find(receivers_, from, &Receiver::id);
  if (receiver == receivers_.end() || ack.held < receiver->start ||
      ack.held > std::max(sent_, receiver->start)) {
    return false;
  }
  receiver->opened = true;
  receiver->held = std::max(receiver->held, ack.held);
  receiver->limit = std::max(receiver->limit, ack.limit);
  receiver->stall_depth = ack.stall_depth;
  const bool returned = std::exchange(receiver->lapsed, false);
  if (!receiver->neighbour && !receiver->observer && ack.seen > receiver->seen &&
      ack.seen <= sent_) {
    window_.OnSeen(receiver->path, {receiver->seen, ack.seen}, now);
    for (const Range& range : ack.missing) {
      if (range.begin >= receiver->seen && range.end > range.begin)
        window_.OnLoss(receiver->path, range, sent_ - std::min(delivered_, sent_));
    }
    receiver->seen = ack.seen;
  }
  const uint64_t was_stable = stable_;
  const uint64_t was_delivered = delivered_;
  Settle();
  if (delivered_ > was_delivered && was_delivered < sent_)
    window_.OnDelivered(delivered_ - was_delivered, sent_ - was_delivered);
  const auto now_due = [&](const Receiver& r) { return r.start > was_stable && ShouldOpen(r); };
  if (stable_ > was_stable && std::ranges::any_of(receivers_, now_due)) ProbeSoon(now);
  return returned;
}

std::string_view SendStream::Sendable() const {
  uint64_t limit = limit_;
  if (IsHeldByWindow()) {
    // In whole quarters, each with its own request for acknowledgements, which then pace the next.
    limit = std::min(head(), sent_ + window_.size() / 4);
    if (limit > delivered_ + window_.size()) return {};
  }
  return buffer_.view().substr(sent_ - base_, std::max(limit, sent_) - sent_);
}

void SendStream::OnSent(size_t size, Instant now) {
  tail_ = sent_;
  sent_ += size;
  if (has_observers_ || stable_ == tail_) Settle();
  if (uses_datagrams_) NoteDatagrams(now);
  // A busy stream keeps putting its probes off, but must still let new receivers in.
  if (!all_opened_ && open_time_ == kNever) open_time_ = now;
  probe_time_ =
      now + (uses_datagrams_ ? TailTimeout() : kMaxProbeInterval + TimeToAsk(receivers_.size()));
  probes_ = 0;
  acks_wanted_ = false;
}

void SendStream::NoteDatagrams(Instant now) {
  window_.OnSent(sent_, now);
  if (now - last_send_ > TailTimeout()) slow_ = now - last_send_ > 2 * kMaxTailTimeout;
  // Steps of a fixed ratio track the median, which the stall after a loss does not disturb.
  usual_gap_ += now - last_send_ > usual_gap_ ? usual_gap_ / 16 : -usual_gap_ / 16;
  usual_gap_ = std::clamp(usual_gap_, kMinTailTimeout / 4, kMaxTailTimeout);
  last_send_ = now;
}

bool SendStream::TakeAckRequest() {
  if (!IsHeldByWindow() || delivered_ > sent_ ||
      sent_ - std::max(asked_at_, delivered_) < window_.size() / 4)
    return false;
  asked_at_ = sent_;
  return true;
}

std::string_view SendStream::Kept(Range& range) const {
  range.begin = std::clamp(range.begin, base_, sent_);
  const uint64_t end = std::clamp(range.end, range.begin, sent_);
  return buffer_.view().substr(range.begin - base_, end - range.begin);
}

void SendStream::ProbeSoon(Instant now) {
  probe_time_ = now;
  probes_ = 0;
  acks_wanted_ = true;
}

SendStream::Probe SendStream::OnProbeTime(Instant now) {
  if (now < probe_time_) {
    open_time_ = all_opened_ ? kNever : now + kOpenInterval + TimeToAsk(receivers_.size());
    return all_opened_ ? Probe::kNone : Probe::kOpen;
  }
  if (std::ranges::all_of(receivers_,
                          [&](const Receiver& r) { return r.opened && r.held == head(); })) {
    probe_time_ = kNever;
    acks_wanted_ = false;
    return Probe::kNone;
  }
  // The first probes repeat the last datagram: that mends the commonest loss at once, and draws
  // no answer from the many who lost nothing.
  const bool repeat = uses_datagrams_ && !acks_wanted_ && probes_ < kTailRepeats &&
                      sent_ == head() && sent_ > stable_ && all_opened_;
  probes_ = std::min(probes_ + 1, 16);
  probe_time_ = now + std::min(TailTimeout() * (1 << (probes_ - 1)), kMaxProbeInterval);
  // Few tails are still missing after the repeats. If many members asked after every slow step, the
  // asking would make the next step slower still.
  if (repeat && probes_ == kTailRepeats)
    probe_time_ += TimeToAsk(receivers_.size(), kRestsPerAsking);
  if (repeat) return Probe::kRepeatTail;
  probe_time_ = std::max(probe_time_, now + TimeToAsk(receivers_.size()));
  return Probe::kAskForAcks;
}

void SendStream::Settle() {
  stable_ = sent_;
  limit_ = delivered_ = UINT64_MAX;
  has_observers_ = uses_datagrams_ = false;
  all_opened_ = true;
  uint64_t keep_from = sent_;
  for (Receiver& receiver : receivers_) {
    if (receiver.observer) {
      has_observers_ = true;
      if (std::max(receiver.held, receiver.excused) + kObserverBacklog < sent_) {
        receiver.start = receiver.held = head();
        receiver.opened = false;
        receiver.lapsed = true;
      }
    } else {
      stable_ = std::min(stable_, receiver.held);
      limit_ = std::min(limit_, receiver.limit);
      if (!receiver.neighbour) delivered_ = std::min(delivered_, receiver.seen);
    }
    uses_datagrams_ |= !receiver.neighbour;
    all_opened_ &= receiver.opened;
    keep_from = std::min(keep_from, receiver.held);
  }
  buffer_.PopFront(keep_from - base_);
  base_ = keep_from;
}

Duration SendStream::TailTimeout() const {
  // While the next send is due soon, it will reveal a loss for free.
  return std::clamp(3 * usual_gap_, kMinTailTimeout, kMaxTailTimeout);
}

}  // namespace lrd::multicast
