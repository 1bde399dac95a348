#include "services/data/router.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "multicast/frames.h"

namespace lrd::services {
namespace {

// 239.192.0.0/14 is for use within an organization (RFC 2365).
constexpr uint32_t kFirstGroup = 0xefc00000;
constexpr uint32_t kGroupCount = 1 << 18;

}  // namespace

Router::Stored Router::New(uint64_t random) {
  Stored stored;
  stored.mutable_routes()->set_first_group(
      kFirstGroup + random % (kGroupCount / multicast::kGroupChannels) * multicast::kGroupChannels);
  return stored;
}

void Router::Declare(const v1::Declaration& declaration) {
  auto& declarations = *stored_.mutable_declarations();
  const auto known = std::ranges::find(declarations, declaration.name(), &v1::Declaration::name);
  (known == declarations.end() ? *declarations.Add() : *known) = declaration;
  if (routes().planned()) Plan();
}

void Router::Plan() {
  using Names = std::set<std::string>;
  struct Interest {
    Names publishers;
    Names subscribers;
    bool watched = false;  // Some subscribe within a region, and must not get the rest.
  };
  std::map<std::string, Interest> classes;
  for (const v1::Declaration& declaration : stored_.declarations()) {
    for (const auto& name : declaration.publishes())
      classes[name].publishers.insert(declaration.name());
    for (const auto& name : declaration.subscribes())
      classes[name].subscribers.insert(declaration.name());
    for (const auto& name : declaration.within_region()) {
      classes[name].subscribers.erase(declaration.name());
      classes[name].watched = true;
    }
  }
  auto& channels = *stored_.mutable_routes()->mutable_channels();
  std::map<Names, uint32_t> channel_of;
  for (const auto& [name, interest] : classes) {
    if (const auto route = channels.find(name); route != channels.end() && route->second != 0) {
      channel_of[interest.subscribers] = route->second;
    }
  }
  for (const auto& [name, interest] : classes) {
    if (channels.contains(name) || (interest.subscribers.empty() && !interest.watched)) continue;
    Names reached = interest.subscribers;
    if (interest.publishers.size() == 1) reached.insert(*interest.publishers.begin());
    if (std::ssize(reached) == stored_.declarations_size()) {
      channels[name] = multicast::kCommonChannel;
      continue;
    }
    uint32_t& channel = channel_of[interest.subscribers];
    if (channel == 0) {
      channel = 1 + stored_.channels_planned() % (multicast::kTimeChannel - 1);
      stored_.set_channels_planned(stored_.channels_planned() + 1);
    }
    channels[name] = channel;
  }
  stored_.mutable_routes()->set_planned(true);
}

}  // namespace lrd::services
