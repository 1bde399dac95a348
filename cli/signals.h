#ifndef LRD_CLI_SIGNALS_H_
#define LRD_CLI_SIGNALS_H_

#include "net/descriptor.h"

namespace lrd::cli {

// Turns SIGINT, SIGTERM, SIGHUP and SIGCHLD into input on a descriptor. Make it before any thread.
class Signals {
 public:
  Signals();

  // Takes the signals that have come. Returns the last that asks this process to stop, or 0.
  int TakeStopSignal();
  int fd() const { return descriptor_.get(); }

 private:
  net::Descriptor descriptor_;
};

}  // namespace lrd::cli

#endif  // LRD_CLI_SIGNALS_H_
