#ifndef LRD_FEDERATES_DIS_APPEARANCE_H_
#define LRD_FEDERATES_DIS_APPEARANCE_H_

// The RPR attributes that an Entity State packs into the bits of its appearance and capabilities.
// What a bit means depends on the entity's kind and domain.

#include <cstdint>
#include <map>
#include <string_view>

#include "federates/dis/pdu.h"

namespace lrd::dis {

// By attribute. The names are constants.
using Appearance = std::map<std::string_view, uint32_t>;

// All the attributes that the entity's type has.
Appearance UnpackAppearance(const EntityState& entity);
// Passes over those that its type does not have. Those that are not given are zero.
void PackAppearance(const Appearance& appearance, EntityState& entity);

// The constant that equals `name`, or empty if it is none of these attributes.
std::string_view FindAppearanceAttribute(std::string_view name);

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_APPEARANCE_H_
