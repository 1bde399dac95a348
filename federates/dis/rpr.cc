#include "federates/dis/rpr.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace lrd::dis {
namespace {

constexpr std::string_view kPrefix = "dis:";

struct ClassRule {
  uint8_t kind;
  uint8_t domain;  // Zero for any.
  uint8_t least_category;
  std::string_view name;
};

// The first that fits counts.
constexpr ClassRule kClassRules[] = {
    {1, 1, 0, "Platform.GroundVehicle"},
    {1, 2, 0, "Platform.Aircraft"},
    {1, 3, 0, "Platform.SurfaceVessel"},
    {1, 4, 0, "Platform.SubmersibleVessel"},
    {1, 5, 0, "Platform.Spacecraft"},
    {1, 0, 0, "Platform.MultiDomainPlatform"},
    {2, 0, 0, "PhysicalEntity.Munition"},
    {3, 0, 200, "Lifeform.NonHuman"},
    {3, 0, 0, "Lifeform.Human"},
    {5, 0, 0, "PhysicalEntity.CulturalFeature"},
    {6, 0, 0, "PhysicalEntity.Supplies"},
    {7, 0, 0, "PhysicalEntity.Radio"},
    {8, 0, 0, "PhysicalEntity.Expendables"},
    {9, 0, 0, "PhysicalEntity.Sensor"},
};

using Components = std::array<const char*, 3>;
constexpr Components kLocation = {"X", "Y", "Z"};
constexpr Components kOrientation = {"Psi", "Theta", "Phi"};
constexpr Components kVelocity = {"XVelocity", "YVelocity", "ZVelocity"};
constexpr Components kAcceleration = {"XAcceleration", "YAcceleration", "ZAcceleration"};
constexpr Components kAngularVelocity = {"XAngularVelocity", "YAngularVelocity",
                                         "ZAngularVelocity"};
constexpr Components kOnBody = {"BodyXDistance", "BodyYDistance", "BodyZDistance"};
// From Algorithm::kStatic on.
constexpr const char* kSpatialAlternatives[] = {"SpatialStatic", "SpatialFPW", "SpatialRPW",
                                                "SpatialRVW",    "SpatialFVW", "SpatialFPB",
                                                "SpatialRPB",    "SpatialRVB", "SpatialFVB"};

// Each record's fields are listed once, in a Walk() that either of these two can follow.
class Packer {
 public:
  template <typename T>
  void operator()(const char* name, const T& value) {
    record_.emplace_back(name, value);
  }
  void Nest(const char* name, const auto& walk) { record_.emplace_back(name, Pack(walk)); }
  template <typename T>
  void Each(const char* name, std::vector<T>& elements, const auto& walk) {
    List list;
    for (T& element : elements) list.emplace_back(Pack([&](Packer& io) { walk(io, element); }));
    record_.emplace_back(name, std::move(list));
  }

  static Record Pack(const auto& walk) {
    Packer packer;
    walk(packer);
    return std::move(packer.record_);
  }

 private:
  Record record_;
};

// Leaves as it is whatever the record lacks.
class Unpacker {
 public:
  explicit Unpacker(const Record* record) : record_(*record) {}

  template <typename T>
  void operator()(const char* name, T& value) {
    if (const Datum* found = Find(name)) value = found->As<T>();
  }
  void Nest(const char* name, const auto& walk) {
    if (const Datum* found = Find(name)) {
      Unpacker inner(&found->fields());
      walk(inner);
    }
  }
  template <typename T>
  void Each(const char* name, std::vector<T>& elements, const auto& walk) {
    const Datum* found = Find(name);
    if (found == nullptr) return;
    elements.clear();
    for (const Datum& element : *found) {
      Unpacker inner(&element.fields());
      walk(inner, elements.emplace_back());
    }
  }

  const Datum* Find(std::string_view name) const {
    const auto found = std::ranges::find(record_, name, &Record::value_type::first);
    return found == record_.end() ? nullptr : &found->second;
  }

 private:
  const Record& record_;
};

void Walk(auto& outer, const char* name, Vector& vector, const Components& names) {
  outer.Nest(name, [&](auto& io) {
    io(names[0], vector.x);
    io(names[1], vector.y);
    io(names[2], vector.z);
  });
}

void Walk(auto& outer, const char* name, Id& id) {
  outer.Nest(name, [&](auto& io) {
    io.Nest("FederateIdentifier", [&](auto& inner) {
      inner("SiteID", id.site);
      inner("ApplicationID", id.application);
    });
    io("EntityNumber", id.number);
  });
}

void Walk(auto& outer, const char* name, EntityType& type) {
  outer.Nest(name, [&](auto& io) {
    io("EntityKind", type.kind);
    io("Domain", type.domain);
    io("CountryCode", type.country);
    io("Category", type.category);
    io("Subcategory", type.subcategory);
    io("Specific", type.specific);
    io("Extra", type.extra);
  });
}

void Walk(auto& outer, const char* name, ClockTime& time) {
  outer.Nest(name, [&](auto& io) {
    io("Hours", time.hours);
    io("TimePastTheHour", time.timestamp);
  });
}

void Walk(auto& outer, const char* name, Marking& marking) {
  outer.Nest(name, [&](auto& io) {
    std::vector<uint8_t> octets(marking.characters.begin(), marking.characters.end());
    io("MarkingEncodingType", marking.character_set);
    io("MarkingData", octets);
    octets.resize(marking.characters.size());
    std::ranges::copy(octets, marking.characters.begin());
  });
}

void Walk(auto& outer, const char* name, Motion& motion) {
  // RPR has no place for a position under an algorithm that it does not know.
  if (!Moves(motion.algorithm)) motion.algorithm = Algorithm::kStatic;
  outer.Nest(name, [&](auto& variant) {
    variant("DeadReckoningAlgorithm", motion.algorithm);
    if (!Moves(motion.algorithm)) motion.algorithm = Algorithm::kStatic;
    variant.Nest(kSpatialAlternatives[static_cast<int>(motion.algorithm) - 1], [&](auto& io) {
      Walk(io, "WorldLocation", motion.location, kLocation);
      io("IsFrozen", motion.frozen);
      Walk(io, "Orientation", motion.orientation, kOrientation);
      if (Moves(motion.algorithm)) Walk(io, "VelocityVector", motion.velocity, kVelocity);
      if (Accelerates(motion.algorithm))
        Walk(io, "AccelerationVector", motion.acceleration, kAcceleration);
      if (Rotates(motion.algorithm))
        Walk(io, "AngularVelocity", motion.angular_velocity, kAngularVelocity);
    });
  });
}

void WalkPartValue(auto& variant, Part& part) {
  constexpr uint32_t kMetricBits = 31;
  uint32_t alternative = part.attached;
  variant("ArticulatedParameterType", alternative);
  part.attached = alternative != 0;
  if (part.attached) {
    return variant.Nest("AttachedParts", [&](auto& io) {
      io("Station", part.type);
      Walk(io, "StoreType", part.store);
    });
  }
  variant.Nest("ArticulatedParts", [&](auto& io) {
    uint32_t part_class = part.type & ~kMetricBits;
    uint32_t metric = part.type & kMetricBits;
    io("Class", part_class);
    io("TypeMetric", metric);
    io("Value", part.value);
    part.type = part_class + metric;
  });
}

void Walk(auto& outer, const char* name, std::vector<Part>& parts) {
  outer.Each(name, parts, [](auto& io, Part& part) {
    io("ArticulatedParameterChange", part.change);
    io("PartAttachedTo", part.parent);
    io.Nest("ParameterValue", [&](auto& variant) { WalkPartValue(variant, part); });
  });
}

void Walk(auto& io, const char* name, uint8_t& number) { io(name, number); }

// Those of the attributes that differ from `before`, or all.
void Walk(auto& io, EntityState& entity, const EntityState* before) {
  const auto walk = [&](const char* name, auto member) {
    if (before == nullptr || before->*member != entity.*member) Walk(io, name, entity.*member);
  };
  walk("EntityIdentifier", &EntityState::id);
  walk("EntityType", &EntityState::type);
  walk("AlternateEntityType", &EntityState::alternate_type);
  walk("ForceIdentifier", &EntityState::force);
  walk("Marking", &EntityState::marking);
  walk("Spatial", &EntityState::motion);
  walk("ArticulatedParametersArray", &EntityState::parts);
}

// RPR refers to objects by name.
struct ShotNames {
  std::string shooter;
  std::string target;
  std::string munition;
  std::string issuer;
};

void Walk(auto& io, Shot& shot, ShotNames& names) {
  io.Nest("EventIdentifier", [&](auto& inner) {
    inner("EventCount", shot.event.number);
    inner("IssuingObjectIdentifier", names.issuer);
  });
  io("FiringObjectIdentifier", names.shooter);
  io("TargetObjectIdentifier", names.target);
  io("MunitionObjectIdentifier", names.munition);
  Walk(io, "MunitionType", shot.munition_type);
  io("WarheadType", shot.warhead);
  io("FuseType", shot.fuse);
  io("QuantityFired", shot.quantity);
  io("RateOfFire", shot.rate);
}

void Walk(auto& io, Fire& fire) {
  Walk(io, "FiringLocation", fire.shot.location, kLocation);
  Walk(io, "InitialVelocityVector", fire.shot.velocity, kVelocity);
  io("FireMissionIndex", fire.mission);
  io("FireControlSolutionRange", fire.range);
}

void Walk(auto& io, Detonation& detonation) {
  Walk(io, "DetonationLocation", detonation.shot.location, kLocation);
  Walk(io, "FinalVelocityVector", detonation.shot.velocity, kVelocity);
  Walk(io, "RelativeDetonationLocation", detonation.location_on_target, kOnBody);
  io("DetonationResultCode", detonation.result);
  Walk(io, "ArticulatedPartData", detonation.parts);
}

void Walk(auto& io, Request& request) {
  Walk(io, "OriginatingEntity", request.origin);
  Walk(io, "ReceivingEntity", request.receiver);
  Walk(io, "RealWorldTime", request.real_time);
  io("RequestIdentifier", request.number);
}

void Walk(auto& io, StartResume& start) {
  Walk(io, start.request);
  Walk(io, "SimulationTime", start.simulation_time);
}

void Walk(auto& io, StopFreeze& stop) {
  Walk(io, stop.request);
  io("Reason", stop.reason);
  for (const auto& [name, bit] : {std::pair("RunInternalSimulationClock", StopFreeze::kRunClock),
                                  {"UpdateAttributes", StopFreeze::kTransmit},
                                  {"ReflectValues", StopFreeze::kReceive}}) {
    bool is_set = (stop.behaviour & bit) != 0;
    io(name, is_set);
    if (is_set) stop.behaviour |= bit;
  }
}

template <typename Event>
Record Pack(Event event, const Outbound& outbound) {
  return Packer::Pack([&](Packer& io) {
    Walk(io, event);
    if constexpr (requires { event.shot; }) {
      const auto name = [&](const Id& id) {
        return id == Id() ? "" : outbound.NameOf(id).value_or(ObjectName(id));
      };
      Shot& shot = event.shot;
      ShotNames names{name(shot.shooter), name(shot.target), name(shot.munition),
                      ObjectName({shot.event.site, shot.event.application})};
      Walk(io, shot, names);
    }
  });
}

template <typename Event>
std::optional<Body> Unpack(const Record& parameters, Outbound& outbound) {
  Unpacker io(&parameters);
  Event event;
  Walk(io, event);
  if constexpr (requires { event.shot; }) {
    const auto id = [&](std::string_view name) {
      return (absl::ConsumePrefix(&name, kPrefix) ? Id::Parse(name) : outbound.IdOf(name))
          .value_or(Id());
    };
    Shot& shot = event.shot;
    ShotNames names;
    Walk(io, shot, names);
    // A bridge issues under an application's name, and a federate never does.
    if (IsFromExercise(names.issuer) && id(names.issuer).number == 0) return std::nullopt;
    shot.shooter = id(names.shooter);
    shot.target = id(names.target);
    shot.munition = id(names.munition);
    shot.event = outbound.EventId(names.issuer, shot.event.number);
  }
  return event;
}

}  // namespace

std::string_view ClassOf(const EntityType& type) {
  for (const ClassRule& rule : kClassRules) {
    if (rule.kind == type.kind && (rule.domain == 0 || rule.domain == type.domain) &&
        rule.least_category <= type.category)
      return rule.name;
  }
  return kEntityClass;
}

std::vector<std::string_view> EntityClasses() {
  std::vector<std::string_view> names = {kEntityClass};
  for (const ClassRule& rule : kClassRules) names.push_back(rule.name);
  return names;
}

std::string ObjectName(const Id& id) { return absl::StrCat(kPrefix, id.ToString()); }

bool IsFromExercise(std::string_view name) { return name.starts_with(kPrefix); }

Record ToAttributes(const EntityState& entity, const EntityState* before) {
  EntityState copy = entity;
  Record record = Packer::Pack([&](Packer& io) { Walk(io, copy, before); });
  if (before != nullptr && before->appearance == entity.appearance &&
      before->capabilities == entity.capabilities)
    return record;
  Appearance old = before != nullptr ? UnpackAppearance(*before) : Appearance();
  for (const auto& [name, value] : UnpackAppearance(entity)) {
    if (before == nullptr || old[name] != value) record.emplace_back(name, value);
  }
  return record;
}

void RprEntity::Update(const Record& attributes, Duration time) {
  Unpacker io(&attributes);
  const Datum* spatial = io.Find("Spatial");
  if (spatial != nullptr) {
    state_.motion = {};
    // With nothing but its discriminant, it says of no place.
    moved_at_ = spatial->size() > 1 ? std::optional(time) : std::nullopt;
  }
  Walk(io, state_, nullptr);
  has_alternate_type_ |= io.Find("AlternateEntityType") != nullptr;
  if (!has_alternate_type_) state_.alternate_type = state_.type;
  for (const auto& [name, value] : attributes) {
    const std::string_view attribute = FindAppearanceAttribute(name);
    if (!attribute.empty()) appearance_[attribute] = value.As<uint32_t>();
  }
  PackAppearance(appearance_, state_);
}

Interaction ToInteraction(const Body& event, const Outbound& outbound) {
  const auto [fire, detonation, start, stop] = kInteractionClasses;
  if (const auto* pdu = std::get_if<Fire>(&event)) return {fire, Pack(*pdu, outbound)};
  if (const auto* pdu = std::get_if<Detonation>(&event)) return {detonation, Pack(*pdu, outbound)};
  if (const auto* pdu = std::get_if<StartResume>(&event)) return {start, Pack(*pdu, outbound)};
  return {stop, Pack(std::get<StopFreeze>(event), outbound)};
}

std::optional<Body> ToEvent(const Interaction& interaction, Outbound& outbound) {
  const auto [fire, detonation, start, stop] = kInteractionClasses;
  const auto& [name, parameters] = interaction;
  if (name == fire) return Unpack<Fire>(parameters, outbound);
  if (name == detonation) return Unpack<Detonation>(parameters, outbound);
  return name == start ? Unpack<StartResume>(parameters, outbound)
                       : Unpack<StopFreeze>(parameters, outbound);
}

}  // namespace lrd::dis
