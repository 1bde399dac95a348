#ifndef LRD_CLI_MONITOR_NAME_H_
#define LRD_CLI_MONITOR_NAME_H_

#include <algorithm>
#include <string_view>

#include "proto/task_group.pb.h"

namespace lrd::monitor {

// A monitor joins a run as an observer, whose name is this and a random ending. With a name from
// the roster, it would take that federate's seat.
inline constexpr std::string_view kNamePrefix = "lrd.monitor-";

// They are no part of the user's federation.
inline v1::Group WithoutMonitors(v1::Group group) {
  auto& seats = *group.mutable_seats();
  const auto is_monitor = [](const v1::Seat& seat) {
    return seat.role().terms().observer() && seat.role().name().starts_with(kNamePrefix);
  };
  seats.erase(std::remove_if(seats.begin(), seats.end(), is_monitor), seats.end());
  return group;
}

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_NAME_H_
