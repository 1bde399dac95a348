// Who gets a publisher's messages, on which channel, and how each is brought up to date.

#include <algorithm>

#include "federates/sdk/core/publisher.h"
#include "proto/peer.pb.h"

namespace lrd::core {

namespace {

Channel LaneOf(MemberId member) {
  return multicast::kGroupChannels + member % (multicast::kMaxChannels - multicast::kGroupChannels);
}

}  // namespace

void Publisher::SetRoutes(Routes routes) {
  routes_ = std::move(routes);
  for (Class& published : classes_) published.channel = ChannelOf(published.name);
}

Channel Publisher::ChannelOf(std::string_view name) const {
  const auto route = routes_.find(name);
  return route == routes_.end() ? kCommonChannel : route->second;
}

const Watcher* Publisher::FindWatcher(uint32_t class_id, MemberId member) const {
  const Watchers& watchers = Find(class_id)->audience->watchers;
  const auto found = std::ranges::find(watchers, member, &Watcher::member);
  return found == watchers.end() ? nullptr : &*found;
}

Publisher::Entrants Publisher::Add(const std::vector<Subscription>& subscriptions) {
  Entrants entrants;
  for (const auto& [member, id, class_name, region] : subscriptions) {
    Audience& audience = audiences_[class_name];
    // A greeting may already have listed this subscription, or a later one to the same class.
    const auto whole = audience.whole.find(member);
    const auto watcher = std::ranges::find(audience.watchers, member, &Watcher::member);
    if ((whole != audience.whole.end() && whole->second >= id) ||
        (watcher != audience.watchers.end() && watcher->id >= id))
      continue;
    audience.whole.erase(member);
    if (watcher != audience.watchers.end()) audience.watchers.erase(watcher);
    if (region) {
      audience.watchers.push_back(
          {member, id, LaneOf(member), *region, Shape(*region, dimensions_)});
    } else {
      audience.whole[member] = id;
    }
    if (const uint32_t class_id = IdOf(class_name); class_id != 0) entrants[member][class_id] = id;
  }
  return entrants;
}

void Publisher::AddSubscriptions(const std::vector<Subscription>& subscriptions,
                                 std::optional<Tag> floor, Instant now) {
  Enter(Add(subscriptions), floor, now);
}

void Publisher::Reconnect(MemberId member, const std::string& name, Instant now) {
  std::vector<Subscription> subscriptions = std::move(saved_subscriptions_[name]);
  saved_subscriptions_.erase(name);
  for (Subscription& subscription : subscriptions) subscription.member = member;
  Introduce(Add(subscriptions), now);
}

void Publisher::RemoveSubscription(MemberId member, uint32_t id) {
  for (auto& [name, audience] : audiences_) {
    const auto found = audience.whole.find(member);
    if (found != audience.whole.end() && found->second == id) audience.whole.erase(found);
    std::erase_if(audience.watchers,
                  [&](const Watcher& w) { return w.member == member && w.id == id; });
  }
}

void Publisher::RemoveMember(MemberId member) {
  for (auto& [name, audience] : audiences_) {
    audience.whole.erase(member);
    std::erase_if(audience.watchers, [&](const Watcher& w) { return w.member == member; });
  }
}

void Publisher::MoveRegion(const Subscription& moved, Tag floor) {
  Watchers& watchers = audiences_[moved.class_name].watchers;
  const auto watcher = std::ranges::find(watchers, moved.member, &Watcher::member);
  if (watcher == watchers.end() || watcher->id != moved.id) return;
  watcher->region = *moved.region;
  const Shape from = std::exchange(watcher->shape, Shape(watcher->region, dimensions_));
  if (const uint32_t id = IdOf(moved.class_name); id != 0) {
    scopes().Move(*watcher, from,
                  {.timestamped = Find(id)->timestamped, .class_id = id, .tag = floor}, Teller());
  }
}

void Publisher::SendValues(uint64_t object, MemberId to, Tag floor) {
  const Scopes::Object* found = classes_.empty() ? nullptr : scopes().Find(object);
  if (found == nullptr) return;
  const Class& published = *Find(found->class_id);
  // To one that knows the object, a discovery is an update.
  const Event event{.kind = Kind::kDiscover,
                    .timestamped = published.timestamped,
                    .to = to,
                    .class_id = found->class_id,
                    .tag = floor,
                    .object = object,
                    .payload = found->payload};
  if (const Watcher* watcher = FindWatcher(found->class_id, to)) {
    if (watcher->shape.Overlaps(found->shape)) writer_->WriteMessage(watcher->lane, event);
  } else if (published.audience->whole.contains(to)) {
    writer_->WriteMessage(published.channel, event);
  }
}

void Publisher::Resume(MemberId observer, Channel channel, Instant now) {
  Entrants entrants;
  for (uint32_t id = 1; id <= classes_.size(); ++id) {
    const Class& published = *Find(id);
    const Watcher* watcher = FindWatcher(id, observer);
    const auto whole = published.audience->whole.find(observer);
    if (watcher == nullptr && whole == published.audience->whole.end()) continue;
    const Channel its_channel = watcher != nullptr ? watcher->lane : published.channel;
    if (its_channel == channel) {
      entrants[observer][id] = watcher != nullptr ? watcher->id : whole->second;
    } else if (channel == kCommonChannel) {
      writer_->Route(its_channel, observer, /*repeat=*/true, now);
    }
  }
  Enter(entrants, std::nullopt, now);
}

void Publisher::Introduce(const Entrants& entrants, Instant now) {
  std::map<std::pair<uint32_t, Channel>, v1::PeerRecord> records;
  for (const auto& [member, subscriptions] : entrants) {
    for (const auto& [class_id, subscription] : subscriptions) {
      const Watcher* watcher = FindWatcher(class_id, member);
      if (watcher != nullptr) scopes();
      const Channel channel = watcher != nullptr ? watcher->lane : Find(class_id)->channel;
      writer_->Route(channel, member, /*repeat=*/false, now);
      v1::Enter& enter = *records[{class_id, channel}].mutable_enter();
      enter.set_class_id(class_id);
      v1::Enter::Subscriber& subscriber = *enter.add_subscribers();
      subscriber.set_member(member);
      subscriber.set_subscription(subscription);
      subscriber.set_within_region(watcher != nullptr);
    }
  }
  for (const auto& [where, record] : records) writer_->WritePeerRecord(record, where.second);
}

void Publisher::Enter(const Entrants& entrants, std::optional<Tag> floor, Instant now) {
  if (entrants.empty()) return;
  Introduce(entrants, now);
  std::map<uint32_t, std::vector<MemberId>> whole;
  std::map<uint32_t, Watchers> watchers;
  for (const auto& [member, subscriptions] : entrants) {
    for (const auto& [class_id, subscription] : subscriptions) {
      const Watcher* watcher = FindWatcher(class_id, member);
      watcher != nullptr ? watchers[class_id].push_back(*watcher)
                         : whole[class_id].push_back(member);
    }
  }
  Scopes past(&dimensions_);
  history_.Replay([&](Event event) {
    if (floor && event.kind == Kind::kInteraction) return;
    if (floor) event.tag = *floor;
    if (const auto found = watchers.find(event.class_id); found != watchers.end())
      past.Apply(event, found->second, Teller());
    for (const MemberId member : whole[event.class_id]) {
      event.to = member;
      writer_->WriteMessage(Find(event.class_id)->channel, event);
    }
  });
  for (const auto& [member, subscriptions] : entrants) writer_->Excuse(member);
}

}  // namespace lrd::core
