#ifndef LRD_SERVICES_NODE_NODE_H_
#define LRD_SERVICES_NODE_NODE_H_

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "net/address.h"
#include "net/credential.h"
#include "net/signals.h"
#include "services/node/catalogue.h"

namespace lrd::services {

struct NodeOptions {
  Catalogue catalogue;  // With its slots set.
  std::string name;
  net::Interface interface;
  std::string services;  // As for rpc::Client::Connect().
  net::Credential credential;
  std::string work_folder;
  std::string metrics_address;  // As for MetricsServer; empty for none.
  std::function<void(const std::string&)> log;
};

// Offers the catalogue's models, and runs the federates that it is given, until a signal comes. It
// waits for services that are away, and fails if they refuse it.
absl::Status RunNode(const NodeOptions& options, net::Signals& signals);

}  // namespace lrd::services

#endif  // LRD_SERVICES_NODE_NODE_H_
