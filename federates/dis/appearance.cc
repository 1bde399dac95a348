#include "federates/dis/appearance.h"

#include <algorithm>

namespace lrd::dis {
namespace {

// The layouts, as bits of a set.
constexpr int kLand = 1 << 0;
constexpr int kAir = 1 << 1;
constexpr int kSurface = 1 << 2;
constexpr int kSubsurface = 1 << 3;
constexpr int kSpace = 1 << 4;
constexpr int kMunition = 1 << 5;
constexpr int kLifeform = 1 << 6;
constexpr int kCultural = 1 << 7;
constexpr int kOther = 1 << 8;
constexpr int kPlatform = kLand | kAir | kSurface | kSubsurface | kSpace;
constexpr int kAny = (kOther << 1) - 1;

int LayoutOf(const EntityType& type) {
  if (type.kind == 1 && type.domain >= 1 && type.domain <= 5) return kLand << (type.domain - 1);
  if (type.kind == 2) return kMunition;
  if (type.kind == 3) return kLifeform;
  return type.kind == 5 ? kCultural : kOther;
}

struct Bits {
  uint32_t mask() const { return (1u << width) - 1; }

  std::string_view attribute;
  int layouts;
  int first;  // The capabilities count from 32.
  int width = 1;
};

// Bit 0 says whether there is any camouflage, and these bits, if the layout has them, which.
constexpr std::string_view kCamouflage = "CamouflageType";
constexpr uint32_t kGenericCamouflage = 4;

constexpr Bits kBits[] = {
    {kCamouflage, kLand, 17, 2},
    {kCamouflage, kLifeform, 28, 2},
    {kCamouflage, kPlatform & ~kLand, 0, 0},
    {"Immobilized", kPlatform, 1},
    {"FirePowerDisabled", kLand, 2},
    {"DamageState", kAny, 3, 2},
    {"SmokePlumePresent", kAny & ~kLifeform, 5},
    {"EngineSmokeOn", kAny & ~kLifeform, 6},
    {"TrailingEffectsCode", kLand | kAir | kSurface | kMunition, 7, 2},
    {"HatchState", kLand | kAir | kSubsurface, 9, 3},
    {"HeadLightsOn", kLand, 12},
    {"TailLightsOn", kLand, 13},
    {"BrakeLightsOn", kLand, 14},
    {"LandingLightsOn", kAir, 12},
    {"NavigationLightsOn", kAir, 13},
    {"AntiCollisionLightsOn", kAir, 14},
    {"RunningLightsOn", kSurface | kSubsurface, 12},
    {"FlamesPresent", kAny & ~kLifeform, 15},
    {"LauncherRaised", kLand, 16},
    {"AfterburnerOn", kAir, 16},
    {"LauncherFlashPresent", kMunition, 16},
    {"IsConcealed", kLand, 19},
    {"PowerPlantOn", kPlatform | kMunition | kOther, 22},
    {"TentDeployed", kLand, 24},
    {"FormationLightsOn", kAir, 24},
    {"RampDeployed", kLand, 25},
    {"BlackOutLightsOn", kLand, 26},
    {"BlackOutBrakeLightsOn", kLand, 27},
    {"SpotLightsOn", kLand | kAir | kSurface, 28},
    {"InteriorLightsOn", kLand | kAir | kSurface, 29},
    {"ComplianceState", kLifeform, 5, 4},
    {"FlashLightsOn", kLifeform, 12},
    {"StanceCode", kLifeform, 16, 4},
    {"PrimaryWeaponState", kLifeform, 24, 2},
    {"SecondaryWeaponState", kLifeform, 26, 2},
    {"IsConcealed", kLifeform, 30},
    {"InternalHeatSourceOn", kCultural, 22},
    {"ExternalLightsOn", kCultural, 28},
    {"InternalLightsOn", kCultural, 29},
    {"HasAmmunitionSupplyCap", kAny, 32},
    {"HasFuelSupplyCap", kAny, 33},
    {"HasRecoveryCap", kAny, 34},
    {"HasRepairCap", kAny, 35},
};

}  // namespace

Appearance UnpackAppearance(const EntityState& entity) {
  const uint64_t word = uint64_t{entity.capabilities} << 32 | entity.appearance;
  Appearance appearance;
  for (const Bits& bits : kBits) {
    if ((bits.layouts & LayoutOf(entity.type)) == 0) continue;
    uint32_t value = word >> bits.first & bits.mask();
    if (bits.attribute == kCamouflage)
      value = (word & 1) * (bits.width == 0 ? kGenericCamouflage : value + 1);
    appearance[bits.attribute] = value;
  }
  return appearance;
}

void PackAppearance(const Appearance& appearance, EntityState& entity) {
  uint64_t word = 0;
  for (const Bits& bits : kBits) {
    const auto given = appearance.find(bits.attribute);
    if (given == appearance.end() || (bits.layouts & LayoutOf(entity.type)) == 0) continue;
    uint32_t value = given->second;
    if (bits.attribute == kCamouflage && value != 0) {
      word |= 1;
      --value;
    }
    word |= uint64_t{value & bits.mask()} << bits.first;
  }
  entity.appearance = static_cast<uint32_t>(word);
  entity.capabilities = word >> 32;
}

std::string_view FindAppearanceAttribute(std::string_view name) {
  const Bits* found = std::ranges::find(kBits, name, &Bits::attribute);
  return found == std::end(kBits) ? "" : found->attribute;
}

}  // namespace lrd::dis
