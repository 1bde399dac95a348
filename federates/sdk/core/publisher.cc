#include "federates/sdk/core/publisher.h"

#include "absl/strings/str_cat.h"
#include "proto/peer.pb.h"

namespace lrd::core {

absl::StatusOr<uint32_t> Publisher::Publish(std::string_view name, bool timestamped, Instant now) {
  if (const auto known = class_ids_.find(name); known != class_ids_.end()) {
    if (Find(known->second)->timestamped == timestamped) return known->second;
    return absl::InvalidArgumentError(
        absl::StrCat("class '", name, "' is already published with the other order"));
  }
  if (classes_.size() + 1 == kMaxClasses) {
    return absl::InvalidArgumentError(
        absl::StrCat("a federate may publish at most ", classes_.size(), " classes"));
  }
  const auto& subscribers = subscribers_[std::string(name)];
  classes_.push_back({std::string(name), timestamped, ChannelOf(name), &subscribers});
  const uint32_t id = classes_.size();
  class_ids_.emplace(name, id);
  Entrants entrants;
  for (const auto& [member, subscription] : subscribers) entrants[member][id] = subscription;
  Enter(entrants, std::nullopt, now);
  return id;
}

void Publisher::SetRoutes(Routes routes) {
  routes_ = std::move(routes);
  for (Class& published : classes_) published.channel = ChannelOf(published.name);
}

Channel Publisher::ChannelOf(std::string_view name) const {
  const auto route = routes_.find(name);
  return route == routes_.end() ? kCommonChannel : route->second;
}

void Publisher::Write(const Event& event, Fields fields) {
  if (!IsMessage(event.kind)) {
    writer_->WriteAnnouncement(event);
    return;
  }
  const Class& published = *Find(event.class_id);
  const bool wanted = !published.subscribers->empty();
  const bool kept = event.timestamped || event.kind != Kind::kInteraction;
  if (!wanted && !kept) return;
  const EventBytes bytes = wanted ? writer_->WriteMessage(published.channel, event, fields)
                                  : AppendEvent(scratch_, event, 0, fields);
  if (event.timestamped) {
    history_.log().Append(bytes.record);
  } else {
    history_.Fold(event, bytes.payload);
  }
  if (!wanted) scratch_.Clear();
}

void Publisher::AddSubscriptions(const std::vector<Subscription>& subscriptions,
                                 std::optional<Tag> floor, Instant now) {
  Entrants entrants;
  for (const auto& [member, id, class_name] : subscriptions) {
    // A greeting may already have listed this subscription, or a later one to the same class.
    uint32_t& known = subscribers_[class_name][member];
    if (known >= id) continue;
    known = id;
    if (const auto published = class_ids_.find(class_name); published != class_ids_.end()) {
      entrants[member][published->second] = id;
    }
  }
  Enter(entrants, floor, now);
}

void Publisher::RemoveSubscription(MemberId member, uint32_t id) {
  for (auto& [name, subscribers] : subscribers_) {
    const auto found = subscribers.find(member);
    if (found != subscribers.end() && found->second == id) subscribers.erase(found);
  }
}

void Publisher::RemoveMember(MemberId member) {
  for (auto& [name, subscribers] : subscribers_) subscribers.erase(member);
}

void Publisher::Resume(MemberId observer, Channel channel, Instant now) {
  Entrants entrants;
  for (uint32_t id = 1; id <= classes_.size(); ++id) {
    const Class& published = *Find(id);
    const auto subscription = published.subscribers->find(observer);
    if (subscription == published.subscribers->end()) continue;
    if (published.channel == channel) {
      entrants[observer][id] = subscription->second;
    } else if (channel == kCommonChannel) {
      writer_->Route(published.channel, observer, /*repeat=*/true, now);
    }
  }
  Enter(entrants, std::nullopt, now);
}

void Publisher::Enter(const Entrants& entrants, std::optional<Tag> floor, Instant now) {
  if (entrants.empty()) return;
  std::map<uint32_t, v1::PeerRecord> records;
  for (const auto& [member, subscriptions] : entrants) {
    for (const auto& [class_id, subscription] : subscriptions) {
      writer_->Route(Find(class_id)->channel, member, /*repeat=*/false, now);
      v1::Enter::Subscriber& subscriber = *records[class_id].mutable_enter()->add_subscribers();
      subscriber.set_member(member);
      subscriber.set_subscription(subscription);
    }
  }
  for (auto& [class_id, record] : records) {
    record.mutable_enter()->set_class_id(class_id);
    writer_->WritePeerRecord(record, Find(class_id)->channel);
  }
  history_.Replay([&](Event event) {
    if (floor && event.kind == Kind::kInteraction) return;
    if (floor) event.tag = *floor;
    for (const auto& [member, subscriptions] : entrants) {
      if (!subscriptions.contains(event.class_id)) continue;
      event.to = member;
      writer_->WriteMessage(Find(event.class_id)->channel, event);
    }
  });
}

}  // namespace lrd::core
