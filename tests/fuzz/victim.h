#ifndef LRD_TESTS_FUZZ_VICTIM_H_
#define LRD_TESTS_FUZZ_VICTIM_H_

#include <string_view>

#include "federates/sdk/core/engine.h"
#include "multicast/frames.h"
#include "multicast/link.h"
#include "net/seal.h"

namespace lrd::fuzz {

// A federate in mid-run, whose one peer is played by the fuzzer.
class Victim : private multicast::Link {
 public:
  Victim();

  // As it came off the wire.
  void TakeDatagram(std::string datagram);
  // Sealed with the peer's key, so that it gets past authentication.
  void TakeSealed(std::string_view contents);
  void TakeFrame(const multicast::Frame& frame);

 private:
  bool SendToPeer(multicast::MemberId, std::string_view, size_t) override { return true; }
  bool SendToGroup(multicast::Channel, std::string_view, size_t) override { return true; }
  void Wake(multicast::MemberId /*peer*/, const multicast::Segment& /*segment*/,
            multicast::Segment::Sleep /*sleep*/) override {}
  void JoinGroup(multicast::Channel) override {}
  void ReadDeliveries();

  Instant now_{std::chrono::hours(1)};
  core::Engine engine_;
  net::Sealer sealer_;
};

}  // namespace lrd::fuzz

#endif  // LRD_TESTS_FUZZ_VICTIM_H_
