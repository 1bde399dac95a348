#include "services/node/manager_link.h"

#include <chrono>

#include "proto/client.h"

namespace lrd::services {

using std::chrono_literals::operator""ms;

constexpr Duration kOfferInterval = 500ms;
constexpr Duration kCallTimeout = 1000ms;

ManagerLink::ManagerLink(std::unique_ptr<rpc::Client> client, const std::string& id,
                         std::function<v1::Node()> offer, std::function<void()> wake)
    : client_(std::move(client)),
      id_(id),
      offer_(std::move(offer)),
      wake_(std::move(wake)),
      reporter_(client_.get(), id),
      offerer_([this] {
        do {
          Offer();
        } while (client_->SleepUntil(Now() + kOfferInterval));
      }),
      watcher_(&ManagerLink::Watch, this) {}

ManagerLink::~ManagerLink() { client_->Shutdown(); }

ManagerLink::News ManagerLink::TakeNews() {
  const std::lock_guard lock(mutex_);
  return {std::exchange(news_.work, std::nullopt), news_.status, news_.answered, news_.temporary};
}

void ManagerLink::Withdraw() {
  withdrawn_ = true;
  Offer();
}

void ManagerLink::Offer() {
  const std::lock_guard in_order(offer_mutex_);
  v1::Node node = offer_();
  node.set_id(id_);
  if (withdrawn_) node.set_slots(0);
  const auto response = client_->Call(&rpc::TaskGroups::Offer, node, Now() + kCallTimeout);
  const std::lock_guard lock(mutex_);
  news_.status = response.status();
  if (response.ok()) {
    news_.answered = Now();
    news_.temporary = response->temporary();
  }
  wake_();
}

void ManagerLink::Watch() {
  v1::NodeRef ref;
  ref.set_id(id_);
  // What ends the watch refuses the offers too, and is reported there.
  do {
    client_
        ->Watch(&rpc::TaskGroups::WatchWork, ref,
                [&](const v1::Work& work) {
                  const std::lock_guard lock(mutex_);
                  news_.work = work;
                  wake_();
                  return true;
                })
        .IgnoreError();
  } while (client_->SleepUntil(Now() + kOfferInterval));
}

}  // namespace lrd::services
