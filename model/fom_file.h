#ifndef LRD_MODEL_FOM_FILE_H_
#define LRD_MODEL_FOM_FILE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "model/object_model.h"

namespace lrd::model {

struct FomModule {
  std::string name;  // For messages: usually its file's.
  std::string text;
};

// Reads and merges FOM modules in the XML of IEEE 1516-2000, -2010 or -2025, in any order. It never
// fetches a DTD or expands an entity that one defines. A file may have 64 MiB, and classes may be
// nested 64 deep.
absl::StatusOr<ObjectModel> ReadObjectModel(const std::vector<std::string>& paths);
absl::StatusOr<ObjectModel> ReadObjectModel(const std::vector<FomModule>& modules);

}  // namespace lrd::model

#endif  // LRD_MODEL_FOM_FILE_H_
