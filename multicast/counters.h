#ifndef LRD_MULTICAST_COUNTERS_H_
#define LRD_MULTICAST_COUNTERS_H_

#include <cstdint>

namespace lrd::multicast {

// What one member's transport has done, in datagrams unless the name says bytes.
struct Counters {
  uint64_t multicast_sent = 0;
  uint64_t unicast_sent = 0;
  uint64_t multicast_bytes = 0;  // New stream bytes sent to a group.
  uint64_t unicast_bytes = 0;    // New stream bytes sent to single peers, counting each copy.
  uint64_t shared_bytes = 0;     // New stream bytes put in shared memory.
  uint64_t received = 0;
  uint64_t received_bytes = 0;
  uint64_t naks_sent = 0;
  uint64_t naks_merged = 0;  // Ranges asked for that were on their way already.
  uint64_t repairs_sent = 0;
  uint64_t probes_sent = 0;
  uint64_t send_errors = 0;
  // Dropped on arrival:
  uint64_t forged = 0;     // Failed authentication.
  uint64_t replayed = 0;   // Seen before.
  uint64_t malformed = 0;  // Not an LRD datagram of this version.
  uint64_t strangers = 0;  // From, or for, somebody who is not in this member's view.

  void ForEach(auto visit) const {
    visit("multicast_sent", multicast_sent);
    visit("unicast_sent", unicast_sent);
    visit("multicast_bytes", multicast_bytes);
    visit("unicast_bytes", unicast_bytes);
    visit("shared_bytes", shared_bytes);
    visit("received", received);
    visit("received_bytes", received_bytes);
    visit("naks_sent", naks_sent);
    visit("naks_merged", naks_merged);
    visit("repairs_sent", repairs_sent);
    visit("probes_sent", probes_sent);
    visit("send_errors", send_errors);
    visit("forged", forged);
    visit("replayed", replayed);
    visit("malformed", malformed);
    visit("strangers", strangers);
  }
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_COUNTERS_H_
