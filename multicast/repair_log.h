#ifndef LRD_MULTICAST_REPAIR_LOG_H_
#define LRD_MULTICAST_REPAIR_LOG_H_

#include <cstdint>
#include <map>
#include <vector>

#include "multicast/frames.h"
#include "net/time.h"

namespace lrd::multicast {

// Merges the requests for one lost range of a stream, so that a datagram that everybody missed is
// sent twice more, and not once for each of them.
class RepairLog {
 public:
  enum class Answer { kToOne, kToAll, kAlreadySent };

  // Counts the answer as sent. One that was sent less than `queueing` ago is still on its way.
  Answer OnRequest(Range range, MemberId from, bool can_multicast, Duration queueing, Instant now);
  // Nobody will ask for anything before `stable`.
  void Forget(uint64_t stable) { repairs_.erase(repairs_.begin(), repairs_.lower_bound(stable)); }

 private:
  struct Repair {
    uint64_t end = 0;
    Instant sent;
    bool multicast = false;
    std::vector<MemberId> asked;
  };

  std::map<uint64_t, Repair> repairs_;  // By where they begin.
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_REPAIR_LOG_H_
