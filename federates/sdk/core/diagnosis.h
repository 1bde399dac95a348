// Puts into words why a member cannot go on.

#ifndef LRD_FEDERATES_SDK_CORE_DIAGNOSIS_H_
#define LRD_FEDERATES_SDK_CORE_DIAGNOSIS_H_

#include "absl/status/status.h"
#include "federates/sdk/core/parts.h"

namespace lrd::core {

// For a member that has met its peers. Names nobody if it is waiting for nothing.
Wait ExplainWait(const Parts& parts, Instant now);

absl::Status CutOffError(const Parts& parts);

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_DIAGNOSIS_H_
