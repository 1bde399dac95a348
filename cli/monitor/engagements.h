// Finds engagements among a run's interactions, by the names of their parameters alone.
// docs/monitor.md has the rules.

#ifndef LRD_CLI_MONITOR_ENGAGEMENTS_H_
#define LRD_CLI_MONITOR_ENGAGEMENTS_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/monitor/place.h"
#include "cli/monitor/population.h"
#include "lrd/message.h"

namespace lrd::monitor {

// An interaction that names a target.
struct Engagement {
  struct End {
    std::string name;  // The object's, or else the parameter's value. Empty if there is neither.
    std::optional<ObjectId> object;
    std::optional<Location> location;  // As the interaction itself gives it.
  };

  uint64_t serial = 0;
  Time time{0};
  uint32_t class_index = 0;
  End shooter;
  End target;
  // Its other whole numbers and texts, each as a site would be named: "battery 2".
  std::vector<std::string> labels;
  // The names of its parameters that are true.
  std::vector<std::string> flags;
};

// Any other interaction that has a position, such as a sensor's report.
struct Blip {
  Time time{0};
  uint32_t class_index = 0;
  Location location;
};

class Engagements {
 public:
  static constexpr size_t kMostEngagements = 512;
  static constexpr size_t kMostBlips = 1024;
  static constexpr size_t kMostSites = 1024;

  void OnInteraction(const Message& message, std::span<const Value> values, Time time,
                     uint32_t class_index, const Population& population);
  // An object that appears with an attribute that engagements have too, as a missile does with its
  // `battery`, shows where the site of that name and value is.
  void OnDiscovery(std::span<const Value> values, const Location& location);

  // The first of its labels that is a site's, or null.
  const std::pair<const std::string, Location>* SiteOf(const Engagement& engagement) const;

  // The latest of each, the oldest first.
  const std::deque<Engagement>& engagements() const { return engagements_; }
  const std::deque<Blip>& blips() const { return blips_; }
  const std::map<std::string, Location>& sites() const { return sites_; }
  uint64_t count() const { return count_; }

 private:
  void AddParameter(const Value& value, const Population& population, Engagement& engagement);

  std::deque<Engagement> engagements_;
  std::deque<Blip> blips_;
  std::set<std::string, std::less<>> label_names_;
  std::map<std::string, Location> sites_;
  uint64_t count_ = 0;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_ENGAGEMENTS_H_
