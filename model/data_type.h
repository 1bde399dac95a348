#ifndef LRD_MODEL_DATA_TYPE_H_
#define LRD_MODEL_DATA_TYPE_H_

#include <string>
#include <string_view>
#include <vector>

namespace lrd::model {

// A data type as a module writes it.
struct DataType {
  // An enumerator, a field or an alternative.
  struct Part {
    std::string name;
    std::string data_type;
    std::string values;  // An enumerator's numbers, or the enumerators that choose an alternative.
  };

  // All that bears on its encoding, as text.
  std::string Definition() const;
  // The names of the types that it is made of.
  std::vector<std::string_view> Uses() const;

  // "basic", "simple", "enumerated", "array", "record", "variant" or "reference".
  std::string kind;
  std::string encoding;  // For a basic type, prose.
  std::string bits;
  std::string endian;
  std::string base;  // The representation, or the type of the elements or of the discriminant.
  std::string cardinality;
  std::string discriminant;
  std::vector<Part> parts;
  std::string place;  // "FILE:LINE".
};

}  // namespace lrd::model

#endif  // LRD_MODEL_DATA_TYPE_H_
