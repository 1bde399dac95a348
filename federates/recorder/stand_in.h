#ifndef LRD_FEDERATES_RECORDER_STAND_IN_H_
#define LRD_FEDERATES_RECORDER_STAND_IN_H_

#include <cstdint>

#include "absl/status/status.h"
#include "federates/recorder/recording.h"
#include "lrd/options.h"

namespace lrd::recorder {

// Joins under the name in `where`, and makes each call that this federate made in the recording, at
// the same logical time and from the same callback. Since runs repeat, the others get what they got
// then, regions and ownership included. Where they now behave otherwise, a call that can no longer
// be made is skipped, and the first is logged.
absl::Status StandIn(Recording& recording, Options where);

}  // namespace lrd::recorder

#endif  // LRD_FEDERATES_RECORDER_STAND_IN_H_
