#include "multicast/send_stream.h"

#include <algorithm>

namespace lrd::multicast {
namespace {

using std::chrono_literals::operator""us;
using std::chrono_literals::operator""ms;

constexpr Duration kMinTailTimeout = 100us;
constexpr Duration kMaxTailTimeout = 5ms;
constexpr Duration kMaxProbeInterval = 40ms;
constexpr int kTailRepeats = 3;

}  // namespace

bool SendStream::AddReceiver(MemberId id, bool observer, Instant now) {
  if (std::ranges::count(receivers_, id, &Receiver::id) != 0) return false;
  receivers_.push_back(
      {.id = id, .observer = observer, .start = head(), .held = head(), .limit = head()});
  Settle();
  ProbeSoon(now);
  return true;
}

void SendStream::RemoveReceiver(MemberId id) {
  std::erase_if(receivers_, [id](const Receiver& receiver) { return receiver.id == id; });
  Settle();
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
  const uint64_t was_stable = stable_;
  Settle();
  const auto now_due = [&](const Receiver& r) { return r.start > was_stable && ShouldOpen(r); };
  if (stable_ > was_stable && std::ranges::any_of(receivers_, now_due)) ProbeSoon(now);
  return returned;
}

std::string_view SendStream::Sendable() const {
  return buffer_.view().substr(sent_ - base_, std::max(limit_, sent_) - sent_);
}

void SendStream::OnSent(size_t size, Instant now) {
  tail_ = sent_;
  sent_ += size;
  // Steps of a fixed ratio track the median, which the stall after a loss does not disturb.
  usual_gap_ += now - last_send_ > usual_gap_ ? usual_gap_ / 16 : -usual_gap_ / 16;
  usual_gap_ = std::clamp(usual_gap_, kMinTailTimeout / 4, kMaxTailTimeout);
  last_send_ = now;
  probes_ = 0;
  acks_wanted_ = false;
  probe_time_ = now + TailTimeout();
  if (has_observers_ || stable_ == tail_) Settle();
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
  const bool all_held = std::ranges::all_of(
      receivers_, [&](const Receiver& r) { return r.opened && r.held == head(); });
  if (all_held) {
    probe_time_ = kNever;
    acks_wanted_ = false;
    return Probe::kNone;
  }
  // The first probes repeat the last datagram: that mends the commonest loss at once, and draws
  // no answer from the many who lost nothing.
  const bool repeat = !acks_wanted_ && probes_ < kTailRepeats && sent_ == head() &&
                      sent_ > stable_ && std::ranges::all_of(receivers_, &Receiver::opened);
  probes_ = std::min(probes_ + 1, 16);
  probe_time_ = now + std::min(TailTimeout() * (1 << (probes_ - 1)), kMaxProbeInterval);
  return repeat ? Probe::kRepeatTail : Probe::kAskForAcks;
}

void SendStream::Settle() {
  stable_ = sent_;
  limit_ = UINT64_MAX;
  has_observers_ = false;
  uint64_t keep_from = sent_;
  for (Receiver& receiver : receivers_) {
    if (receiver.observer) {
      has_observers_ = true;
      if (receiver.held + kObserverBacklog < sent_) {
        receiver.start = receiver.held = head();
        receiver.opened = false;
        receiver.lapsed = true;
      }
    } else {
      stable_ = std::min(stable_, receiver.held);
      limit_ = std::min(limit_, receiver.limit);
    }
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
