#ifndef LRD_NET_LIFE_SIGN_H_
#define LRD_NET_LIFE_SIGN_H_

#include "absl/status/statusor.h"
#include "net/address.h"
#include "net/descriptor.h"

namespace lrd::net {

// A TCP port that is open for exactly as long as this process exists, even while it is stopped. It
// accepts nothing and carries no data. UDP would not do: hosts ration their "port closed" answers.
class LifeSign {
 public:
  enum class Answer { kAlive, kDead, kNone };

  static absl::StatusOr<LifeSign> Open(const Interface& interface);
  static Answer Probe(const Address& address, int timeout_ms);

  const Address& address() const { return address_; }

 private:
  LifeSign(Descriptor socket, const Address& address)
      : socket_(std::move(socket)), address_(address) {}

  Descriptor socket_;
  Address address_;
};

}  // namespace lrd::net

#endif  // LRD_NET_LIFE_SIGN_H_
