#ifndef LRD_SERVICES_DATA_ROUTER_H_
#define LRD_SERVICES_DATA_ROUTER_H_

#include <cstdint>

#include "proto/data.pb.h"
#include "proto/stored.pb.h"

namespace lrd::services {

// Data distribution's logic for one federation; proto/data.proto describes the calls.
//
// A class that everybody wants goes on the common channel, where it shares datagrams with the
// promises. Other classes share a channel if they have the same subscribers. With more such sets
// than channels, the channels are dealt out in turn.
class Router {
 public:
  using Stored = v1::StoredData;

  // `random` picks the multicast groups and their port, so that federations do not hear each other.
  static Stored New(uint64_t random);
  explicit Router(Stored stored) : stored_(std::move(stored)) {}

  void Declare(const v1::Declaration& declaration);
  void Plan();

  const v1::Routes& routes() const { return stored_.routes(); }
  const Stored& stored() const { return stored_; }

 private:
  Stored stored_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_DATA_ROUTER_H_
