#ifndef LRD_MULTICAST_LIVENESS_H_
#define LRD_MULTICAST_LIVENESS_H_

#include <map>
#include <vector>

#include "multicast/frames.h"
#include "net/time.h"

namespace lrd::multicast {

// Tracks which peers are silent, and this member's lease: the time for which it is sure that it
// has not been evicted.
//
// The registry evicts a member only when some peer has not heard it for a whole timeout, and the
// registry's own renewals have run out. So either can renew the lease: the registry, or all of the
// peers, by echoing this member's stamps. A renewal counts from when this member sent its side.
class Liveness {
 public:
  enum class Standing {
    kJudge,    // Its word could get us evicted.
    kExcused,  // So could this one's, but its silence is no sign that we are cut off.
    kIgnored,
  };

  struct Peer {
    Instant heard;      // When we last had any datagram from it.
    Instant heard_us;   // When we sent the newest stamp that it has echoed.
    int64_t stamp = 0;  // Its newest stamp.
    Standing standing = Standing::kJudge;
    Instant met = kNever;   // When it first showed that it knows us.
    Instant doubted_until;  // Until then, neither of us renews the other's lease.
  };
  struct Silence {
    MemberId member;
    Duration length;
  };

  static Duration LeaseFor(Duration timeout) { return timeout * 3 / 4; }
  static Duration TickFor(Duration timeout) { return timeout / 12; }

  // `joined` is when the registry was asked to let this member in.
  Liveness(Duration timeout, Instant joined, Instant now);

  // The result stays valid until Remove().
  Peer* Add(MemberId id, Instant now);
  void Remove(MemberId id);
  void SetStanding(MemberId id, Standing standing);

  // Call for every datagram.
  void OnHeard(Peer& peer, bool addressed_to_us, Instant now) {
    if (addressed_to_us && peer.met == kNever) peer.met = now;
    // We may have reported this silence, and the registry may yet evict either of us for it.
    if (now - peer.heard >= timeout_) peer.doubted_until = now + timeout_ + timeout_ / 4;
    peer.heard = now;
  }
  // `echo` is the newest of our stamps that the peer has, or 0.
  void OnAlive(Peer& peer, int64_t stamp, int64_t echo, Instant now);
  void OnRegistryRenewal(Instant asked);

  // Call this when next_time() has come, and send each peer a stamp and the echo of its own.
  void OnTime(Instant now);
  Instant next_time() const { return next_time_; }

  bool HasLease(Instant now) const { return now < lease_end_; }
  // Whether the lease has been out for so long that the others must have gone on without us.
  bool IsCutOff(Instant now) const;

  // The peers not heard for at least half the timeout.
  std::vector<Silence> Silent(Instant now) const;

 private:
  void Renew();
  // Whether this process was itself stopped, and so cannot judge what it has not heard.
  bool WasAsleep(Instant now) const { return now > next_time_ + timeout_ / 4; }

  Duration timeout_;
  Instant registry_heard_us_;
  Instant lease_end_ = kNever;  // With no peers, nobody can have us evicted.
  Instant cut_off_time_ = kNever;
  Instant awake_since_;
  Instant next_time_;
  std::map<MemberId, Peer> peers_;
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_LIVENESS_H_
