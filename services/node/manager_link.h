#ifndef LRD_SERVICES_NODE_MANAGER_LINK_H_
#define LRD_SERVICES_NODE_MANAGER_LINK_H_

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "absl/status/status.h"
#include "net/time.h"
#include "proto/node.pb.h"
#include "services/node/reporter.h"

namespace lrd::rpc {
class Client;
}

namespace lrd::services {

// A node's calls to the task group manager, made on threads of their own.
class ManagerLink {
 public:
  struct News {
    std::optional<v1::Work> work;
    absl::Status status;     // Of the last offer.
    Instant answered;        // When an offer last was, if ever.
    bool temporary = false;  // See OfferResponse.
  };

  // `offer` is called twice a second, and `wake` when there is news.
  ManagerLink(std::unique_ptr<rpc::Client> client, const std::string& id,
              std::function<v1::Node()> offer, std::function<void()> wake);
  ~ManagerLink();

  News TakeNews();
  // Offers no slots from now on.
  void Withdraw();

  rpc::Client& client() { return *client_; }
  Reporter& reporter() { return reporter_; }

 private:
  void Offer();
  void Watch();

  const std::unique_ptr<rpc::Client> client_;
  const std::string id_;
  const std::function<v1::Node()> offer_;
  const std::function<void()> wake_;
  Reporter reporter_;
  std::mutex mutex_;
  News news_;
  std::mutex offer_mutex_;
  std::atomic<bool> withdrawn_ = false;
  std::jthread offerer_;
  std::jthread watcher_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_NODE_MANAGER_LINK_H_
