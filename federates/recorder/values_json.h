#ifndef LRD_FEDERATES_RECORDER_VALUES_JSON_H_
#define LRD_FEDERATES_RECORDER_VALUES_JSON_H_

#include "lrd/message.h"
#include "nlohmann/json.hpp"

namespace lrd::recorder {

// An object with each of the message's values, decoded by the object model if there is one. Bytes,
// and whatever cannot be decoded, are in hexadecimal. An enumerator is its name if it has one. The
// numbers that JSON lacks are "NaN", "Infinity" and "-Infinity".
nlohmann::ordered_json ValuesToJson(const Message& message);

// A list of boxes such as {"x": [0, 10]}.
nlohmann::ordered_json RegionToJson(const Region& region);

}  // namespace lrd::recorder

#endif  // LRD_FEDERATES_RECORDER_VALUES_JSON_H_
