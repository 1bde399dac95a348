// One side of a stochastic Lanchester duel: an event-driven federate with no lookahead.
//
// Each unit kills at random, `rate` times a second on average. By the square law, the side with the
// larger rate * units^2 wins, with sqrt(units^2 - enemy_units^2 * enemy_rate / rate) survivors.

#include <cmath>
#include <random>

#include "lrd/federate.h"

int main() {
  lrd::Federate federate;
  const auto rate = federate.Parameter<double>("rate");
  const auto strength = federate.Parameter<int>("units");
  const auto duels = federate.Parameter<int>("duels");

  int units = 0;
  int enemies = 0;
  int enemy_strength = 0;
  const lrd::Class kill = federate.Publish("Kill");
  federate.Subscribe("Kill", [&](const lrd::Message&) { --units; });
  federate.Send(federate.Publish("Muster"), {{"units", strength}});
  federate.Subscribe("Muster",
                     [&](const lrd::Message& m) { enemy_strength = m.Get<int>("units"); });
  federate.Start();

  std::mt19937_64 random(federate.seed());
  double sum = 0;
  double sum_of_squares = 0;
  for (int duel = 0; duel < duels; ++duel) {
    for (units = strength, enemies = enemy_strength; units > 0 && enemies > 0;) {
      // The wait has no memory, so after a loss it is simply drawn again.
      const double wait = std::exponential_distribution(rate * units)(random);
      const lrd::Time shot = federate.now() + lrd::FromSeconds(wait) + lrd::Time(1);
      if (!federate.NextEvent(shot)) return 0;
      if (federate.now() < shot) continue;
      federate.Send(kill, {});
      --enemies;
    }
    sum += units;
    sum_of_squares += static_cast<double>(units) * units;
  }
  const double mean = sum / duels;
  federate.Report("mean_survivors", mean);
  federate.Report("standard_error",
                  std::sqrt((sum_of_squares / duels - mean * mean) / (duels - 1)));
}
