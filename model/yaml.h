// Reads the YAML files that users write, with errors that give the line and the cause.
//
// The first mistake is kept, and reading goes on with empty values, so a parser checks only once:
//
//   LRD_ASSIGN_OR_RETURN(const Yaml file, Yaml::Load(path));
//   file.Expect({"name", "range_km"});
//   radar.name = file["name"].Text();
//   if (file.Has("range_km")) radar.range = file["range_km"].Number(0, 1000);
//   LRD_RETURN_IF_ERROR(file.status());

#ifndef LRD_MODEL_YAML_H_
#define LRD_MODEL_YAML_H_

#include <yaml-cpp/yaml.h>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "net/time.h"

namespace lrd::model {

class Yaml {
 public:
  static constexpr size_t kMaxFileSize = 4 << 20;

  static absl::StatusOr<Yaml> Load(const std::string& path);

  // ---- Mappings. Known keys may be in any letter case, and have '-' for '_'.

  // Requires a mapping with no other keys than these.
  void Expect(const std::vector<std::string>& keys) const;
  bool IsMapping() const { return node_.IsMap(); }
  bool Has(const std::string& key) const;
  // Requires the key.
  Yaml operator[](const std::string& key) const;
  // Of a mapping whose keys the user chooses.
  std::vector<std::pair<std::string, Yaml>> Entries() const;

  // ---- Lists and single values.

  bool IsList() const { return node_.IsSequence(); }
  std::vector<Yaml> List() const;
  // A list, or a single value as a list of one.
  std::vector<Yaml> OneOrMore() const { return IsList() ? List() : std::vector{*this}; }
  std::string Text() const;
  bool Bool() const;
  double Number(double min, double max) const;
  uint64_t Integer(uint64_t min, uint64_t max) const;
  Duration Time() const;
  // The index of the value among `choices`, in any letter case.
  int Choice(const std::vector<std::string>& choices) const;

  // Notes a mistake at this place, unless there is one already.
  void Fail(std::string_view message) const;
  void Check(const absl::Status& status) const;
  const absl::Status& status() const { return file_->status; }

 private:
  struct File {
    std::string path;
    absl::Status status;
    size_t bytes_read = 0;
  };

  Yaml(std::shared_ptr<File> file, const YAML::Node& node, std::string name, int line)
      : file_(std::move(file)), node_(node), name_(std::move(name)), line_(line) {}

  // Counts what is read, because aliases can make a small file stand for a huge one.
  bool Charge(size_t bytes) const;

  std::shared_ptr<File> file_;
  const YAML::Node node_;  // Assigning to a YAML::Node would change the document.
  std::string name_;       // What messages call it.
  int line_;
};

}  // namespace lrd::model

#endif  // LRD_MODEL_YAML_H_
