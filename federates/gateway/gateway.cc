#include "federates/gateway/gateway.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include "absl/strings/str_cat.h"
#include "federates/gateway/conversation.h"
#include "federates/gateway/proxy.h"
#include "proto/gateway.grpc.pb.h"

namespace lrd::gateway {
namespace {

constexpr std::chrono::seconds kPingInterval(1);

class GatewayService final : public v1::Gateway::CallbackService, public Gateway {
 public:
  explicit GatewayService(std::function<Options()> base) : base_(std::move(base)) {}

  grpc::Service* service() override { return this; }

  grpc::ServerBidiReactor<v1::Calls, v1::Answers>* Attend(grpc::CallbackServerContext*) override {
    const std::shared_ptr<Conversation> conversation = Conversation::Create();
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(clients_, false, [](const Client& c) { return c.done.load(); }) >=
        kMaxClients) {
      conversation->End({grpc::RESOURCE_EXHAUSTED,
                         absl::StrCat("a gateway takes at most ", kMaxClients, " clients")});
      return conversation.get();
    }
    Client& client = clients_.emplace_back(conversation);
    try {
      if (!pinger_.joinable()) pinger_ = std::jthread(std::bind_front(&GatewayService::Ping, this));
      client.thread = std::jthread([this, &client] {
        RunProxy(*client.conversation, base_());
        client.done = true;
      });
    } catch (const std::system_error& error) {
      clients_.pop_back();
      conversation->End({grpc::RESOURCE_EXHAUSTED,
                         absl::StrCat("the gateway cannot start a thread: ", error.what())});
    }
    return conversation.get();
  }

 private:
  struct Client {
    std::shared_ptr<Conversation> conversation;
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  void Ping(const std::stop_token& stop) {
    std::condition_variable_any never;
    for (std::unique_lock lock(mutex_);
         !never.wait_for(lock, stop, kPingInterval, [&] { return stop.stop_requested(); });) {
      std::erase_if(clients_, [](const Client& client) { return client.done.load(); });
      for (const Client& client : clients_) client.conversation->Ping();
    }
  }

  const std::function<Options()> base_;
  std::mutex mutex_;
  std::list<Client> clients_;
  std::jthread pinger_;
};

}  // namespace

std::unique_ptr<Gateway> Gateway::Create(std::function<Options()> base) {
  return std::make_unique<GatewayService>(std::move(base));
}

}  // namespace lrd::gateway
