#ifndef LRD_CLI_MONITOR_NAME_H_
#define LRD_CLI_MONITOR_NAME_H_

#include <string_view>

namespace lrd::monitor {

// A monitor joins a run as an observer, whose name is this and a random ending. With a name from
// the roster, it would take that federate's seat.
inline constexpr std::string_view kNamePrefix = "lrd.monitor-";

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_NAME_H_
