#include "cli/monitor/engagements.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/monitor/stored_value.h"

namespace lrd::monitor {
namespace {

constexpr size_t kMostLabels = 4;
constexpr size_t kLargestParameter = 512;

// Whether `name` is `role`, perhaps with an ending such as "_id" or "ObjectIdentifier".
bool NamesRole(std::string_view name, std::string_view role) {
  if (!absl::StartsWithIgnoreCase(name, role)) return false;
  name.remove_prefix(role.size());
  if (name.starts_with('_')) name.remove_prefix(1);
  constexpr std::string_view kEndings[] = {"", "id", "name", "number", "ObjectIdentifier"};
  return std::ranges::any_of(
      kEndings, [&](std::string_view ending) { return absl::EqualsIgnoreCase(name, ending); });
}

bool IsTarget(const Value& value) { return NamesRole(value.name, "target"); }

bool IsShooter(const Value& value) {
  return NamesRole(value.name, "shooter") || NamesRole(value.name, "attacker") ||
         NamesRole(value.name, "firing");
}

Datum SmallDatum(const Value& value) {
  return value.bytes.size() > kLargestParameter ? Datum() : DatumOf(value).value_or(Datum());
}

// Empty unless the value could tell one site from another.
std::string LabelOf(std::string_view name, const Datum& datum) {
  using Kind = Datum::Kind;
  const Kind kind = datum.kind();
  const bool names = kind == Kind::kInteger || kind == Kind::kUnsigned || kind == Kind::kText ||
                     kind == Kind::kEnumerator;
  const std::string text = names ? TextOf(datum) : "";
  return text.empty() ? "" : absl::StrCat(name, " ", text);
}

template <typename T>
void Push(std::deque<T>& latest, size_t most, T added) {
  if (latest.size() == most) latest.pop_front();
  latest.push_back(std::move(added));
}

}  // namespace

void Engagements::OnInteraction(const Message& message, std::span<const Value> values, Time time,
                                uint32_t class_index, const Population& population) {
  Place place;
  place.Read(message, values, time);
  const std::optional<Location> location = place.At(time);
  // A target and a position, with nobody shooting, is a report of where the target is.
  if (std::ranges::none_of(values, IsTarget) ||
      (location && place.is_stated() && std::ranges::none_of(values, IsShooter))) {
    if (location) Push(blips_, kMostBlips, {time, class_index, *location});
    return;
  }
  Engagement engagement{.serial = ++count_, .time = time, .class_index = class_index};
  if (place.is_stated()) engagement.target.location = location;
  for (const Value& value : values) AddParameter(value, population, engagement);
  Push(engagements_, kMostEngagements, std::move(engagement));
}

void Engagements::AddParameter(const Value& value, const Population& population,
                               Engagement& engagement) {
  const Datum datum = SmallDatum(value);
  if (datum.kind() == Datum::Kind::kNothing) return;
  if (IsTarget(value) || IsShooter(value)) {
    Engagement::End& end = IsTarget(value) ? engagement.target : engagement.shooter;
    end.object = population.Resolve(datum);
    end.name = end.object ? population.Find(*end.object)->name : TextOf(datum);
  } else if (value.name == "FiringLocation") {
    engagement.shooter.location = FromGeocentric(datum);
  } else if (value.name == "DetonationLocation") {
    engagement.target.location = FromGeocentric(datum);
  } else if (datum.kind() == Datum::Kind::kBool) {
    if (datum.As<bool>() && engagement.flags.size() < kMostLabels)
      engagement.flags.emplace_back(value.name);
  } else if (std::string label = LabelOf(value.name, datum);
             !label.empty() && engagement.labels.size() < kMostLabels) {
    engagement.labels.push_back(std::move(label));
    if (label_names_.size() < kMostSites && !label_names_.contains(value.name))
      label_names_.emplace(value.name);
  }
}

void Engagements::OnDiscovery(std::span<const Value> values, const Location& location) {
  for (const Value& value : values) {
    if (!label_names_.contains(value.name)) continue;
    const std::string label = LabelOf(value.name, SmallDatum(value));
    if (!label.empty() && (sites_.size() < kMostSites || sites_.contains(label)))
      sites_[label] = location;
  }
}

const std::pair<const std::string, Location>* Engagements::SiteOf(
    const Engagement& engagement) const {
  for (const std::string& label : engagement.labels) {
    if (const auto site = sites_.find(label); site != sites_.end()) return &*site;
  }
  return nullptr;
}

}  // namespace lrd::monitor
