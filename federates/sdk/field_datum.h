#ifndef LRD_FEDERATES_SDK_FIELD_DATUM_H_
#define LRD_FEDERATES_SDK_FIELD_DATUM_H_

#include "absl/status/statusor.h"
#include "lrd/values.h"

namespace lrd::sdk {

// A plain value as a Datum; an array becomes nested lists. If it is `meant_for` an array of octets,
// its rows of bytes stay in one piece.
absl::StatusOr<Datum> ToDatum(const Value& value, const Encoding* meant_for = nullptr);

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_FIELD_DATUM_H_
