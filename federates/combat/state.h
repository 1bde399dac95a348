// The models' state in a checkpoint.

#ifndef LRD_FEDERATES_COMBAT_STATE_H_
#define LRD_FEDERATES_COMBAT_STATE_H_

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <tuple>

#include "federates/combat/models.h"
#include "lrd/federate.h"

namespace combat {

inline void to_json(nlohmann::json& json, const Dice& dice) { json = {dice.seed(), dice.rolls()}; }
inline void from_json(const nlohmann::json& json, Dice& dice) {
  dice = Dice(json.at(0), json.at(1));
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assignment, battery, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Raid::Aircraft, wave, name, position, route)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Raid, dice, flying, launched, last_number)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Radars, dice, scans, plots)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CommandPost::Track, position, seen_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CommandPost::Stock, missiles, free_channels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CommandPost, tracks, taken, stocks, assignments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Batteries::Missile, order, position, km_left)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Batteries, missiles, last_number)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Umpire::WaveScore, flew, destroyed, struck)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Umpire::BatteryScore, fired, kills)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Umpire, dice, flying, waves, batteries)

// Has these variables saved, and in a restored run sets them.
void KeepInCheckpoints(lrd::Federate& federate, auto&... variables) {
  federate.OnSave([&] { return nlohmann::json::array({variables...}).dump(); },
                  [&](std::string_view saved) {
                    const nlohmann::json values = nlohmann::json::parse(saved);
                    size_t next = 0;
                    (values.at(next++).get_to(variables), ...);
                  });
}

}  // namespace combat

#endif  // LRD_FEDERATES_COMBAT_STATE_H_
