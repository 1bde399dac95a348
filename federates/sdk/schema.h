// A run's object model as a federate uses it: classes by name, and their values as HLA encodes
// them.

#ifndef LRD_FEDERATES_SDK_SCHEMA_H_
#define LRD_FEDERATES_SDK_SCHEMA_H_

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lrd/message.h"
#include "lrd/values.h"
#include "model/encoding.h"
#include "model/fom_file.h"

namespace lrd::sdk {

// What ClassSchema::Encode() writes. Keep one, and it soon stops allocating.
class EncodedFields {
 public:
  // They last until the next Encode(), and no longer than the fields that it was given.
  Fields fields() const { return fields_; }

 private:
  friend struct lrd::ClassSchema;

  std::vector<Field> fields_;
  std::vector<std::string> buffers_;
};

}  // namespace lrd::sdk

namespace lrd {

// One class of objects or interactions. It lasts as long as its Schema, or a hold on `owner`.
struct ClassSchema {
  struct Member {
    const Encoding* encoding = nullptr;  // Null if it has no data type.
  };

  // Its own or an inherited one, or else null.
  const Member* FindMember(std::string_view name) const;
  // NotFound, with the nearest name, unless it has that member.
  absl::Status CheckMember(std::string_view name) const;
  // Whether a list of fields, as it travels, has any of its members.
  bool SeesAny(std::string_view encoded) const;
  // A region, and a member with no data type, stay as they are. The rest become their HLA bytes.
  absl::Status Encode(Fields fields, sdk::EncodedFields& out) const;

  std::string name;        // The whole dotted path, which may be longer than 255 bytes.
  std::string short_name;  // Its shortest ending that no other class has.
  bool is_object = false;
  bool best_effort = false;  // The interaction is so in the model, or all of the attributes are.
  std::vector<const ClassSchema*> family;  // Itself, and then all its descendants.
  const ClassSchema* parent = nullptr;
  absl::flat_hash_map<std::string, Member> own_members;
  std::weak_ptr<const void> owner;
};

}  // namespace lrd

namespace lrd::sdk {

class Schema {
 public:
  static absl::StatusOr<std::unique_ptr<Schema>> Create(
      const std::vector<model::FomModule>& modules);

  // By its dotted path, or any ending of it that is unique. Otherwise InvalidArgument with the
  // candidates, or NotFound with the nearest name.
  absl::StatusOr<const ClassSchema*> Find(std::string_view name) const;

 private:
  struct Contents {
    explicit Contents(const model::ObjectModel& model) : encodings(model) {}

    const model::Encodings encodings;
    std::deque<ClassSchema> classes;
  };

  explicit Schema(const model::ObjectModel& model);

  void AddClasses(const std::map<std::string, model::ObjectModel::Class>& classes, bool objects);

  const std::shared_ptr<Contents> contents_;
  // The keys point into the classes' names.
  absl::flat_hash_map<std::string_view, std::vector<const ClassSchema*>> by_ending_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_SCHEMA_H_
