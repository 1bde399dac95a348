// Between values and their HLA bytes.
//
// An error begins with `name` and the path to the part at fault, as in "Route[2].X: ...".

#ifndef LRD_MODEL_CODEC_H_
#define LRD_MODEL_CODEC_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lrd/datum.h"
#include "model/encoding.h"

namespace lrd::model {

// Replaces the contents of `out`. Whatever `value` leaves out is zero, or as short as it may be.
absl::Status Encode(const Encoding& type, std::string_view name, const Datum& value,
                    std::string& out);

// `bytes` must be exactly one value. What its padding holds is ignored.
absl::StatusOr<Datum> Decode(const Encoding& type, std::string_view name, std::string_view bytes);

// The same for an array of octets or ASCII characters, without a copy.
absl::StatusOr<std::string_view> DecodeOctets(const Encoding& type, std::string_view name,
                                              std::string_view bytes);

}  // namespace lrd::model

#endif  // LRD_MODEL_CODEC_H_
