#ifndef LRD_MODEL_STANDARD_TYPES_H_
#define LRD_MODEL_STANDARD_TYPES_H_

#include <map>
#include <string>

#include "model/data_type.h"

namespace lrd::model {

// The data types of IEEE 1516.2 and of its management object model, which a module may use without
// defining.
std::map<std::string, DataType> StandardTypes();

}  // namespace lrd::model

#endif  // LRD_MODEL_STANDARD_TYPES_H_
