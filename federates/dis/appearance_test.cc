#include "federates/dis/appearance.h"

#include "federates/dis/test_pdus.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::dis {
namespace {

Appearance NonZero(const EntityState& entity) {
  Appearance appearance = UnpackAppearance(entity);
  std::erase_if(appearance, [](const auto& entry) { return entry.second == 0; });
  return appearance;
}

TEST(AppearanceTest, TheSameBitsMeanOtherThingsInOtherDomains) {
  EntityState entity = Tank();
  EXPECT_EQ(NonZero(entity), (Appearance{{"CamouflageType", 3},
                                         {"DamageState", 3},
                                         {"HeadLightsOn", 1},
                                         {"PowerPlantOn", 1},
                                         {"HasFuelSupplyCap", 1}}));
  entity.type.domain = 2;
  EXPECT_EQ(NonZero(entity), (Appearance{{"CamouflageType", 4},
                                         {"DamageState", 3},
                                         {"LandingLightsOn", 1},
                                         {"PowerPlantOn", 1},
                                         {"HasFuelSupplyCap", 1}}));
  entity.type.kind = 3;
  EXPECT_EQ(NonZero(entity), (Appearance{{"CamouflageType", 1},
                                         {"DamageState", 3},
                                         {"FlashLightsOn", 1},
                                         {"StanceCode", 4},
                                         {"HasFuelSupplyCap", 1}}));
}

TEST(AppearanceTest, EveryAttributeOfEveryTypeHasBitsOfItsOwn) {
  for (uint8_t kind = 0; kind < 10; ++kind) {
    for (uint8_t domain = 0; domain < 7; ++domain) {
      EntityState entity{.type = {kind, domain}};
      for (const auto& [name, zero] : UnpackAppearance(entity)) {
        const Appearance one = {{name, name == "CamouflageType" ? 4 : 1}};
        PackAppearance(one, entity);
        EXPECT_EQ(NonZero(entity), one);
      }
    }
  }
}

}  // namespace
}  // namespace lrd::dis
