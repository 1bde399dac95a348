#include "federates/combat/models.h"

#include <cstdio>

namespace combat {
namespace {

// A track with no plot for this long is dropped.
constexpr std::chrono::seconds kTrackLife(15);

double KmPerStep(double speed_mps) {
  return speed_mps * std::chrono::duration<double>(kStep).count() / 1000;
}

// Returns true when it has reached the end of its route.
bool Fly(Raid::Aircraft& aircraft, double km) {
  for (; !aircraft.route.empty(); aircraft.route.pop_back()) {
    km = MoveToward(aircraft.position, aircraft.route.back(), km);
    if (km < 0) return false;
  }
  return true;
}

std::vector<Point> PlanRoute(const Wave& wave, Dice& dice) {
  const Point offset{dice.Between(-wave.spread_km, wave.spread_km),
                     dice.Between(-wave.spread_km, wave.spread_km)};
  std::vector<Point> route(wave.waypoints.rbegin(), wave.waypoints.rend());
  for (size_t i = 1; i < route.size(); ++i)
    route[i] = {route[i].x + offset.x, route[i].y + offset.y};
  return route;
}

std::optional<int> ChooseBattery(const Scenario& scenario,
                                 const std::vector<CommandPost::Stock>& stocks, Point target) {
  std::optional<int> best;
  double best_distance = 0;
  for (int b = 0; b < std::ssize(stocks); ++b) {
    const double distance = Distance(scenario.batteries[b].position, target);
    if (stocks[b].missiles == 0 || stocks[b].free_channels == 0 ||
        distance > scenario.batteries[b].range_km)
      continue;
    if (!best || distance < best_distance) {
      best = b;
      best_distance = distance;
    }
  }
  return best;
}

void PrintRow(const std::string& name, const Umpire::WaveScore& s) {
  std::printf("%-12s %8d %10d %7d %13d\n", name.c_str(), s.flew, s.destroyed, s.struck,
              s.flew - s.destroyed - s.struck);
}

}  // namespace

Raid::News Raid::Step(const Scenario& scenario, Time now) {
  News news;
  for (auto& [number, aircraft] : flying)
    (Fly(aircraft, KmPerStep(scenario.waves.at(aircraft.wave).speed_mps)) ? news.struck
                                                                          : news.moved)
        .push_back(number);
  for (const int number : news.struck) flying.erase(number);
  for (int w = 0; w < std::ssize(scenario.waves); ++w) {
    const Wave& wave = scenario.waves[w];
    while (launched[w] < wave.aircraft && wave.start + launched[w] * wave.spacing <= now) {
      const std::vector<Point> route = PlanRoute(wave, dice);
      flying[++last_number] = {w, wave.name + "/" + std::to_string(++launched[w]), route.back(),
                               route};
      news.new_ones.push_back(last_number);
    }
  }
  return news;
}

std::vector<std::pair<int, Point>> Radars::Step(const Scenario& scenario, Copy copy, Time now,
                                                const Positions& aircraft) {
  std::vector<std::pair<int, Point>> seen;
  for (int site = 0; site < std::ssize(scenario.radars); ++site) {
    const Radar& radar = scenario.radars[site];
    if (!copy.Runs(site) || now < scans[site] * radar.scan) continue;
    ++scans[site];
    for (const auto& [number, position] : aircraft) {
      // No dice for what is out of range, so that it does not matter whether it is known.
      const double distance = Distance(radar.position, position);
      if (distance <= radar.range_km &&
          dice.Chance(DetectionProbability(distance, radar.range_km, radar.detection_probability)))
        seen.emplace_back(number, position);
    }
  }
  plots += seen.size();
  return seen;
}

CommandPost::CommandPost(const Scenario& scenario) {
  for (const Battery& battery : scenario.batteries)
    stocks.push_back({battery.missiles, battery.channels});
}

void CommandPost::OnVerdict(const Shot& verdict) {
  Stock& stock = stocks.at(verdict.battery);
  ++stock.free_channels;
  if (!verdict.fired) {
    ++stock.missiles;  // The target had gone before the launch.
  } else if (!verdict.hit) {
    taken.erase(verdict.target);
  }
}

std::vector<Assignment> CommandPost::Step(const Scenario& scenario, Time now) {
  std::erase_if(tracks, [&](const auto& t) { return now - Time(t.second.seen_ns) > kTrackLife; });
  std::vector<Assignment> orders;
  for (const auto& [target, track] : tracks) {
    if (taken.contains(target)) continue;
    const std::optional<int> battery = ChooseBattery(scenario, stocks, track.position);
    if (!battery) continue;
    --stocks[*battery].missiles;
    --stocks[*battery].free_channels;
    taken.insert(target);
    orders.push_back({*battery, target});
  }
  assignments += orders.size();
  return orders;
}

std::optional<int> Batteries::Launch(const Scenario& scenario, Assignment order,
                                     const Positions& aircraft) {
  if (!aircraft.contains(order.target)) return std::nullopt;
  const Battery& battery = scenario.batteries.at(order.battery);
  missiles[++last_number] = {order, battery.position, battery.range_km};
  return last_number;
}

std::vector<Batteries::End> Batteries::Step(const Scenario& scenario, const Positions& aircraft) {
  std::vector<End> ends;
  for (auto& [number, missile] : missiles) {
    const auto target = aircraft.find(missile.order.target);
    const bool stray = target == aircraft.end();
    const double km = KmPerStep(scenario.batteries.at(missile.order.battery).missile_speed_mps);
    const bool reached = !stray && MoveToward(missile.position, target->second, km) >= 0;
    missile.km_left -= km;
    if (reached || stray || missile.km_left <= 0)
      ends.push_back(
          {number, {missile.order.battery, missile.order.target, /*fired=*/true, reached}, stray});
  }
  for (const End& end : ends) missiles.erase(end.missile);
  return ends;
}

void Umpire::OnTakeOff(int aircraft, int wave) {
  ++waves[wave].flew;
  flying[aircraft] = wave;
}

void Umpire::OnStrike(int aircraft) {
  // One that was destroyed while the verdict was on its way does not count.
  if (const auto known = flying.extract(aircraft)) ++waves[known.mapped()].struck;
}

Shot Umpire::Judge(const Scenario& scenario, Shot intercept) {
  intercept.hit = intercept.hit && flying.contains(intercept.target) &&
                  dice.Chance(scenario.batteries.at(intercept.battery).kill_probability);
  if (intercept.hit) {
    ++waves[flying.extract(intercept.target).mapped()].destroyed;
    ++batteries[intercept.battery].kills;
  }
  return intercept;
}

std::vector<std::pair<std::string, int>> Umpire::Conclude(const Scenario& scenario, Time now) {
  std::printf("Outcome after %g s\n\n", std::chrono::duration<double>(now).count());
  std::printf("%-12s %8s %10s %7s %13s\n", "wave", "aircraft", "destroyed", "struck",
              "still flying");
  WaveScore raid;
  for (int w = 0; w < std::ssize(scenario.waves); ++w) {
    PrintRow(scenario.waves[w].name, waves[w]);
    raid = {raid.flew + waves[w].flew, raid.destroyed + waves[w].destroyed,
            raid.struck + waves[w].struck};
  }
  PrintRow("all", raid);

  std::printf("\n%-12s %8s %10s %7s\n", "battery", "missiles", "fired", "kills");
  int fired = 0;
  for (int b = 0; b < std::ssize(scenario.batteries); ++b) {
    std::printf("%-12s %8d %10d %7d\n", scenario.batteries[b].name.c_str(),
                scenario.batteries[b].missiles, batteries[b].fired, batteries[b].kills);
    fired += batteries[b].fired;
  }
  return {{"aircraft", raid.flew},
          {"destroyed", raid.destroyed},
          {"struck", raid.struck},
          {"missiles_fired", fired}};
}

}  // namespace combat
