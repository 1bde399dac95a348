// Work on the encoded fields of an object.

#ifndef LRD_FEDERATES_SDK_CORE_FIELDS_H_
#define LRD_FEDERATES_SDK_CORE_FIELDS_H_

#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "federates/sdk/core/records.h"

namespace lrd::core {

// A discovery's payload is the object's name, and then its fields.
std::string NameAndFields(std::string_view name, std::string_view fields);
inline std::pair<std::string_view, std::string_view> SplitName(std::string_view payload) {
  net::ByteReader in(payload);
  const std::string_view name = in.String();
  return {name, in.rest()};
}

// Sets the values of an update in the payload of a discovery.
void MergeValues(std::string_view update, std::string& payload);
// The same for the payload of a kShared, which starts with a name. `stored` may be empty.
inline void MergeShared(std::string_view payload, std::string& stored) {
  stored.empty() ? static_cast<void>(stored = payload)
                 : MergeValues(SplitName(payload).second, stored);
}
// Takes those that `fields` has out of it. Returns whether any are left.
bool StripValues(std::string_view fields, std::string& payload);
// The values, though not the region, whose names are wanted.
std::string SelectValues(std::string_view fields, absl::FunctionRef<bool(std::string_view)> wanted);
std::optional<std::string_view> FindRegion(std::string_view fields);

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_FIELDS_H_
