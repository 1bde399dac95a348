#ifndef LRD_FEDERATES_DIS_RPR_H_
#define LRD_FEDERATES_DIS_RPR_H_

// Between PDUs and the classes and values of the RPR FOM 2.0. Like the SDK, reading a value that is
// not laid out as RPR has it throws lrd::Error.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "federates/dis/appearance.h"
#include "federates/dis/outbound.h"
#include "federates/dis/pdu.h"
#include "lrd/datum.h"

namespace lrd::dis {

inline constexpr std::string_view kEntityClass = "BaseEntity.PhysicalEntity";
// Between them, these have all the attributes that an Entity State carries.
inline constexpr std::array<std::string_view, 5> kAttributeClasses = {
    kEntityClass, "PhysicalEntity.Platform", "PhysicalEntity.Lifeform", "PhysicalEntity.Munition",
    "PhysicalEntity.CulturalFeature"};
std::string_view ClassOf(const EntityType& type);
// All that ClassOf() may return.
std::vector<std::string_view> EntityClasses();

// What the federation calls an entity of the exercise: "dis:1:20:300".
std::string ObjectName(const Id& id);
bool IsFromExercise(std::string_view name);

// All the attributes, or those that differ from `before`, whose class must be the same.
Record ToAttributes(const EntityState& entity, const EntityState* before = nullptr);

// An entity, put together from its object's updates.
class RprEntity {
 public:
  // `attributes` are for that logical time. Others than an Entity State's are passed over.
  void Update(const Record& attributes, Duration time);

  // Whether it has been told where it is.
  bool is_placed() const { return moved_at_.has_value(); }
  const EntityState& state() const { return state_; }
  Duration moved_at() const { return *moved_at_; }

 private:
  EntityState state_;
  Appearance appearance_;
  bool has_alternate_type_ = false;
  std::optional<Duration> moved_at_;
};

struct Interaction {
  std::string_view class_name;
  Record parameters;
};

inline constexpr std::array<std::string_view, 4> kInteractionClasses = {
    "WeaponFire", "MunitionDetonation", "StartResume", "StopFreeze"};

// Of a Fire, Detonation, Start/Resume or Stop/Freeze. `outbound` knows the federation's entities.
Interaction ToInteraction(const Body& event, const Outbound& outbound);
// Parameters that are missing are zero. A shot that came from the exercise gives nothing.
std::optional<Body> ToEvent(const Interaction& interaction, Outbound& outbound);

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_RPR_H_
