#ifndef LRD_NET_WAKER_H_
#define LRD_NET_WAKER_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "net/descriptor.h"
#include "net/time.h"

namespace lrd::net {

// Lets one thread sleep on descriptors until another thread, or a signal handler, wakes it.
class Waker {
 public:
  static absl::StatusOr<Waker> Create();

  // Ends the current Sleep(), or else the next one.
  void Wake() const;

  // Returns when woken, when one of `readable` has input, or at `until`; sometimes sooner.
  void Sleep(Instant until, absl::Span<const int> readable = {}) const;

 private:
  explicit Waker(Descriptor event) : event_(std::move(event)) {}

  Descriptor event_;
};

// A quicker way, where there is no descriptor to watch. `word` has 32 bits, and may be in shared
// memory. Sleeps only if it still holds `expected`, until woken or `until`; sometimes less.
void SleepOnFutex(const void* word, uint32_t expected, Instant until);
void WakeFutex(const void* word);

}  // namespace lrd::net

#endif  // LRD_NET_WAKER_H_
