#ifndef LRD_SERVICES_NODE_OFFER_H_
#define LRD_SERVICES_NODE_OFFER_H_

#include <future>
#include <string>
#include <vector>

#include "net/address.h"
#include "proto/node.pb.h"
#include "services/node/catalogue.h"

namespace lrd::services {

// What a node tells the manager of itself. It notices a program that has been replaced.
class Offer {
 public:
  Offer(const Catalogue& catalogue, const std::string& name, const net::Interface& interface);

  // With no id.
  v1::Node Make();

 private:
  struct Build {
    std::string files;  // Their sizes and times when they were hashed.
    std::string hash;
    std::future<std::string> next;  // A large program takes too long to hash between two offers.
  };

  const Catalogue& catalogue_;
  v1::Node bare_;
  std::vector<Build> builds_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_NODE_OFFER_H_
