#ifndef LRD_FEDERATES_SDK_WAIT_POLICY_H_
#define LRD_FEDERATES_SDK_WAIT_POLICY_H_

#include <algorithm>

#include "net/time.h"

namespace lrd::sdk {

// Decides whether a waiting thread should yield and poll again, or sleep until it is woken.
//
// Yielding is much quicker, even with more federates than cores, as long as those who get the core
// give it back soon. Sleeping is right when nothing is coming, or when other work keeps the core.
class WaitPolicy {
 public:
  // Call when a wait begins, and whenever something has arrived.
  void OnProgress(Instant now) {
    progressed_ = now;
    idle_yields_ = 0;
  }

  bool ShouldYield(Instant now) const {
    // Time alone will not do: with many federates to a core, a single yield takes that long.
    return now >= crowded_until_ &&
           (idle_yields_ < kMinYields || now - progressed_ < kMinYieldTime);
  }

  void OnYielded(Instant before, Instant after, size_t peers) {
    ++idle_yields_;
    if (after - before < kSlowYield + kTurn * peers) {
      crowding_ = std::max(crowding_ - 1, 0);
      return;
    }
    crowding_ = std::min(crowding_, kCrowded) + kSlowYieldWeight;
    if (crowding_ <= kCrowded) return;
    // Each new try costs a time slice, and holds up all the others too.
    const bool still = before < crowded_until_ + 2 * kSleepWhenCrowded;
    sleep_for_ = still ? std::min(4 * sleep_for_, kLongestSleep) : kSleepWhenCrowded;
    crowded_until_ = after + sleep_for_;
  }

 private:
  static constexpr int kMinYields = 32;
  static constexpr Duration kMinYieldTime = std::chrono::microseconds(200);
  // A yield this slow, beyond a turn for each peer, gave a whole time slice away. Any machine does
  // that now and then.
  static constexpr Duration kSlowYield = std::chrono::milliseconds(1);
  static constexpr Duration kTurn = std::chrono::microseconds(150);
  static constexpr int kSlowYieldWeight = 16;
  static constexpr int kCrowded = 2 * kSlowYieldWeight;
  static constexpr Duration kSleepWhenCrowded = std::chrono::milliseconds(20);

  static constexpr Duration kLongestSleep = std::chrono::seconds(1);

  Duration sleep_for_ = kSleepWhenCrowded;
  Instant progressed_;
  int idle_yields_ = 0;
  int crowding_ = 0;
  Instant crowded_until_;
};

// Decides whether a wait should begin by polling without a yield. That saves a system call when the
// awaited peers have cores of their own, and only delays them otherwise, so it goes by results.
class SpinPolicy {
 public:
  void OnWait() {
    if (stage_ == Stage::kSpinning) credit_ = std::min(credit_ + 1, kMostCredit);
    stage_ = Stage::kFresh;
  }

  bool ShouldSpin(Instant now) {
    if (stage_ == Stage::kFresh) {
      stage_ = credit_ > 0 || ++waits_ % kWaitsPerTry == 0 ? Stage::kSpinning : Stage::kOver;
      until_ = now + kSpinTime;
    } else if (stage_ == Stage::kSpinning && now >= until_) {
      credit_ = std::max(credit_ - kFailureCost, 0);
      stage_ = Stage::kOver;
    }
    return stage_ == Stage::kSpinning;
  }

 private:
  enum class Stage { kFresh, kSpinning, kOver };

  static constexpr Duration kSpinTime = std::chrono::microseconds(4);
  static constexpr int kFailureCost = 8;
  static constexpr int kMostCredit = 4 * kFailureCost;
  static constexpr unsigned kWaitsPerTry = 128;

  Stage stage_ = Stage::kFresh;
  Instant until_;
  int credit_ = 0;
  unsigned waits_ = 0;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_WAIT_POLICY_H_
