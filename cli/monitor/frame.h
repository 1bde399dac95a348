// A scene as the page's map needs it, up to ten times a second. page/api.js reads this:
//
//   uint32             the length of the header, which is padded to a multiple of 8 less 4
//   header             JSON: the time, classes, engagements and all else that is small
//   float64[2 * count] x and y of each object, in the order of their serials
//   float64[2 * points] the tracks' points, object by object, the oldest first
//   uint32[count]      serials
//   uint32[count]      classes
//   float32[count]     headings, in radians from east to north; NaN if it has never moved
//   uint8[count]       how many points each has
//
// Numbers are in the host's byte order, which is the browser's too.

#ifndef LRD_CLI_MONITOR_FRAME_H_
#define LRD_CLI_MONITOR_FRAME_H_

#include <cstdint>
#include <optional>
#include <string>

#include "cli/monitor/place.h"
#include "cli/monitor/scene.h"

namespace lrd::monitor {

struct FrameQuery {
  // Tracks and names are sent only for the objects in view, and only if those are few enough.
  static constexpr size_t kMostTracks = 600;
  static constexpr size_t kMostNames = 40;

  std::optional<Space> space;  // By default, the one with more objects.
  Point lowest{-1e300, -1e300};
  Point highest{1e300, 1e300};
  uint32_t selected = 0;  // This object has its track and name in any case.
  double rate = 0;        // At a high one, engagements last longer, so that they can be seen.
};

std::string EncodeFrame(const Scene& scene, const FrameQuery& query);

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_FRAME_H_
