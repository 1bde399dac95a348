#ifndef LRD_FEDERATES_DIS_FREEZE_H_
#define LRD_FEDERATES_DIS_FREEZE_H_

// Ties the run's pauses to the exercise's Stop/Freeze and Start/Resume, as far as the settings say.

#include <cstdint>
#include <optional>

#include "federates/dis/outbound.h"
#include "federates/dis/pdu.h"
#include "federates/dis/settings.h"
#include "net/time.h"

namespace lrd::dis {

class Freeze {
 public:
  // `settings` must outlive it.
  explicit Freeze(const Settings* settings) : settings_(*settings) {}

  // Returns the acknowledgement, if the event is a request that will be obeyed. It takes the place
  // of any that has not been yet.
  std::optional<Body> OnEvent(const Body& event, const Moment& now);
  // Whether to pause the run or to resume it, if either is due. At most once a second.
  std::optional<bool> TakeOrder(const Moment& now);

  // What to tell the exercise, if the run has just paused or resumed for a cause of its own.
  std::optional<Body> TakeAnnouncement(const Moment& now);

 private:
  struct Order {
    bool pause = false;
    Instant due;
  };

  const Settings& settings_;
  std::optional<Order> waiting_;
  std::optional<bool> obeyed_;  // Until it has taken effect.
  Instant next_order_at_;
  bool paused_ = false;
  uint32_t last_request_ = 0;
};

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_FREEZE_H_
