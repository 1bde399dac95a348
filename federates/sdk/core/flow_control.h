#ifndef LRD_FEDERATES_SDK_CORE_FLOW_CONTROL_H_
#define LRD_FEDERATES_SDK_CORE_FLOW_CONTROL_H_

#include "federates/sdk/core/membership.h"
#include "federates/sdk/core/parts.h"

namespace lrd::core {

// Decides which senders get no more credit, so that memory stays bounded and nobody deadlocks.
//
// A sender is throttled while too much of its data waits here, unless this member needs more from
// it in order to go on. Members that are all blocked in sends to each other form a cycle. In a
// cycle, each lets in more from the senders that are not ahead of it in time.
class FlowControl {
 public:
  // What the model is blocked on, apart from a grant.
  enum class Blocked { kNo, kSending, kOnOthers };

  FlowControl(Parts* parts, const Membership* membership)
      : parts_(*parts), membership_(*membership) {}

  void set_blocked(Blocked blocked) { blocked_ = blocked; }

  // Call after reading from a peer.
  void OnArrival(Peer& peer) {
    if (!peer.throttled && IsOver(peer)) [[unlikely]] {
      Reconsider(peer);
    }
    if (parts_.inbox.bytes() + parts_.subscriber.ready().size() > parts_.config.max_step_bytes)
        [[unlikely]] {
      Overflow(peer);
    }
  }

  // Call after anything else has changed.
  void Update();

  bool is_throttling() const { return throttling_; }

 private:
  size_t Allowance(const Peer& peer) const {
    return parts_.config.inbox_allowance + peer.extra_allowance;
  }
  bool IsOver(const Peer& peer) const {
    return std::max(peer.source->bytes(), parts_.subscriber.ready().size()) > Allowance(peer);
  }
  bool ShouldThrottle(const Peer& peer) const;
  void Reconsider(Peer& peer);
  void Overflow(const Peer& peer);

  Parts& parts_;
  const Membership& membership_;
  Blocked blocked_ = Blocked::kNo;
  bool throttling_ = false;  // Some peer may be throttled, or have an extra allowance.
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_FLOW_CONTROL_H_
