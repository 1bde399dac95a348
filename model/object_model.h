#ifndef LRD_MODEL_OBJECT_MODEL_H_
#define LRD_MODEL_OBJECT_MODEL_H_

// An HLA object model (IEEE 1516.2), merged from its modules.

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "model/data_type.h"

namespace lrd::model {

// Whatever a module leaves out is empty, and agrees with anything.
struct ObjectModel {
  // An attribute, or a parameter.
  struct Member {
    std::string name;
    std::string data_type;
    std::string order;
    std::string transportation;
    std::string place;  // "FILE:LINE".
  };
  struct Class {
    std::string name;             // With the names of its ancestors, and dots between.
    std::vector<Member> members;  // Only its own.
    std::string order;            // These two are for an interaction.
    std::string transportation;
    std::string place;
  };

  // These fail if the new part disagrees with what is here, and name both places.
  absl::Status AddObjectClass(Class added) { return Add(object_classes, std::move(added)); }
  absl::Status AddInteractionClass(Class added) {
    return Add(interaction_classes, std::move(added));
  }
  // A module may add enumerators to an enumeration, and alternatives to an extendable variant.
  absl::Status AddDataType(const std::string& name, DataType added);

  // Once all modules are in: every data type is known, and no member repeats one that it inherits.
  absl::Status Check() const;

  std::map<std::string, Class> object_classes;
  std::map<std::string, Class> interaction_classes;
  std::map<std::string, DataType> data_types;  // The standard's own need not be among them.

 private:
  static absl::Status Add(std::map<std::string, Class>& classes, Class added);
};

}  // namespace lrd::model

#endif  // LRD_MODEL_OBJECT_MODEL_H_
