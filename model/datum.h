// What LRD's own code needs to know about a Datum, beside its public header.

#ifndef LRD_MODEL_DATUM_H_
#define LRD_MODEL_DATUM_H_

#include <optional>
#include <string>

#include "absl/numeric/int128.h"
#include "lrd/datum.h"

namespace lrd::model {

inline bool IsString(const Datum& datum) {
  return datum.kind() == Datum::Kind::kText || datum.kind() == Datum::Kind::kBytes;
}

// If it is a bool, an enumerator, or a number with no fraction.
std::optional<absl::int128> WholeNumber(const Datum& datum);

// A few words for an error message, however large it is.
std::string Describe(const Datum& datum);

}  // namespace lrd::model

#endif  // LRD_MODEL_DATUM_H_
