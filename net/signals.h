#ifndef LRD_NET_SIGNALS_H_
#define LRD_NET_SIGNALS_H_

#include "net/descriptor.h"

namespace lrd::net {

// Turns SIGINT, SIGTERM and SIGHUP into input on a descriptor. Make it before any thread; then any
// may use it.
class Signals {
 public:
  Signals();

  // The last that has come, or 0.
  int Received();
  // The same, but only of those that Received() has seen.
  static int Last();
  // Until one has come.
  void Wait();
  int fd() const { return descriptor_.get(); }

 private:
  Descriptor descriptor_;
};

}  // namespace lrd::net

#endif  // LRD_NET_SIGNALS_H_
