#include "tests/sim/reference.h"

#include <algorithm>
#include <utility>

namespace lrd::sim {
namespace {

using Kind = Event::Kind;

struct Player {
  Tag NextGrant() const {
    return turn.next_event && !queue.empty() ? std::min(*turn.limit, queue.begin()->first.first)
                                             : *turn.limit;
  }

  // The events up to `tag`, with each goodbye turned into what the model sees of it.
  std::vector<Event> Take(Tag tag) {
    std::vector<Event> taken;
    while (!queue.empty() && queue.begin()->first.first <= tag) {
      const Event event = queue.extract(queue.begin()).mapped();
      if (event.kind == Kind::kDiscover) objects.push_back(event);
      std::erase_if(objects, [&](const Event& object) {
        if (object.sender != event.sender) return false;
        if (event.kind != Kind::kGoodbye)
          return event.kind == Kind::kRemove && event.object == object.object;
        taken.push_back(
            {Kind::kRemove, true, event.tag, object.sender, object.class_id, object.object});
        return true;
      });
      if (event.kind != Kind::kGoodbye || role->wants_departures) taken.push_back(event);
    }
    return taken;
  }

  const Role* role;
  Model model;
  Turn turn = {.limit = Tag{}};
  std::multimap<std::pair<Tag, std::string>, Event> queue;  // Equal keys stay in the order sent.
  std::vector<Event> objects;                               // Their discoveries.
};

void Post(const Event& event, std::vector<Player>& players) {
  if (!event.timestamped || event.tag.IsForever()) return;
  for (Player& player : players) {
    if (player.role->name == event.sender || !player.role->constrained) continue;
    if (event.IsMessage() && !player.role->subscribes[event.class_id]) continue;
    player.queue.emplace(std::pair(event.tag, event.sender), event);
  }
}

void PostAll(const Turn& turn, std::vector<Player>& players) {
  for (const Turn::Action& action : turn.actions) {
    if (action.event.IsMessage()) Post(action.event, players);
  }
}

}  // namespace

Traces RunSequentially(const Scenario& scenario) {
  std::vector<Player> players;
  for (const Role& role : scenario.roles) {
    if (!role.observer) players.push_back({&role, Model(role, scenario.model_seed)});
  }
  for (Player& player : players) PostAll(player.model.Begin(), players);

  Traces traces;
  while (!players.empty()) {
    const auto player = std::ranges::min_element(players, {}, &Player::NextGrant);
    const Role& role = *player->role;
    const Tag tag = player->NextGrant();
    std::vector<Event> events = player->Take(tag);
    if (events.empty() && tag < *player->turn.limit) continue;
    events.push_back({.tag = tag});
    for (const Event& event : events) {
      if (event.kind != Kind::kGrant) player->model.OnEvent(event);
      if (role.constrained) traces[role.name].push_back(event);
    }
    player->turn = player->model.OnGrant(tag);
    PostAll(player->turn, players);
    if (player->turn.limit) continue;
    Post({Kind::kGoodbye, role.regulating, player->model.last_tag(), role.name}, players);
    players.erase(player);
  }
  return traces;
}

}  // namespace lrd::sim
