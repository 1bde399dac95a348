#ifndef LRD_FEDERATES_DIS_BRIDGE_H_
#define LRD_FEDERATES_DIS_BRIDGE_H_

// The federate that joins a federation to a DIS exercise. docs/dis.md is its manual.

#include <functional>

#include "absl/status/status.h"
#include "federates/dis/settings.h"
#include "lrd/options.h"

namespace lrd::dis {

// Pauses or resumes the run, which the SDK cannot. It is called on a thread of its own.
using SetPaused = std::function<absl::Status(bool paused)>;

// Bridges until the run ends or `options.interrupted` says so. Of `options` it uses that, `log`,
// and where to join. Whatever goes wrong on its own side, it resigns, so the run does not lose it.
absl::Status RunBridge(const Settings& settings, Options options, const SetPaused& set_paused);

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_BRIDGE_H_
