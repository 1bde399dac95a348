#ifndef LRD_NET_DISCOVERY_H_
#define LRD_NET_DISCOVERY_H_

// Finds a cluster's services on one network, with no address.
//
// A seeker sends a random number, and the services announce their address in answer to it. Both are
// sealed with a key from the credential, so a stranger can neither answer nor get an answer, and an
// old answer is of no use. Both go by broadcast and by multicast, since networks drop one or the
// other, and both to the services' port, so that a firewall needs no other.

#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "net/address.h"
#include "net/credential.h"
#include "net/time.h"
#include "net/waker.h"

namespace lrd::net {

struct Announcement {
  Address address;
  bool temporary = false;  // The services are those of one `lrd run`, and go when it ends.
};

// Of several that answer, prefers lasting services, and then those on this host. Fails with
// UNAVAILABLE at the deadline.
absl::StatusOr<Announcement> Seek(const Interface& interface, uint16_t port,
                                  const Credential& credential, Instant deadline);

// Answers seekers, on a thread of its own, for as long as it exists.
class Announcer {
 public:
  static absl::StatusOr<std::unique_ptr<Announcer>> Start(const Interface& interface,
                                                          const Credential& credential,
                                                          const Announcement& announcement);
  ~Announcer();

 private:
  explicit Announcer(Waker waker) : waker_(std::move(waker)) {}

  const Waker waker_;
  std::jthread thread_;
};

}  // namespace lrd::net

#endif  // LRD_NET_DISCOVERY_H_
