#include "multicast/repair_log.h"

#include <algorithm>
#include <utility>

namespace lrd::multicast {

// Requests that are read this close together were made before either was answered.
constexpr Duration kLeastFlight = std::chrono::microseconds(50);

RepairLog::Answer RepairLog::OnRequest(Range range, MemberId from, bool can_multicast,
                                       Duration queueing, Instant now) {
  Repair& repair = repairs_[range.begin];
  if (repair.end < range.end) {
    repair = {.end = range.end, .sent = now, .asked = {from}};
    return Answer::kToOne;
  }
  if (std::ranges::count(repair.asked, from) != 0) {
    if (now - repair.sent < std::max(queueing, kLeastFlight)) return Answer::kAlreadySent;
    repair.sent = now;
    return Answer::kToOne;
  }
  repair.asked.push_back(from);
  if (!can_multicast || repair.end != range.end) return Answer::kToOne;
  // Its request may have crossed the repair. If not, it will ask again.
  return std::exchange(repair.multicast, true) ? Answer::kAlreadySent : Answer::kToAll;
}

}  // namespace lrd::multicast
