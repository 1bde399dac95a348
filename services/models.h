#ifndef LRD_SERVICES_MODELS_H_
#define LRD_SERVICES_MODELS_H_

// What a model accepts. The manager checks it to place a task, and the node again to start it.

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/node.pb.h"

namespace lrd::services {

using Parameters = google::protobuf::Map<std::string, std::string>;
using InputFiles = google::protobuf::RepeatedPtrField<v1::InputFile>;

// "radar 1.2", or "radar" if the version is empty.
std::string ModelName(std::string_view name, std::string_view version);

// The words for v1::ParameterType::Kind, in its order.
std::vector<std::string> KindNames();

// "./maps/" as "maps".
std::string PlainPath(const std::string& path);
// Refuses a path that is absolute, leaves its folder, or is not in its plainest form.
absl::Status CheckInputPath(std::string_view path);

// Of a file, checks only the form of its path.
absl::Status CheckValue(const v1::ParameterType& type, const std::string& value);

// The given parameters and the defaults of the rest. Refuses any that the model does not have.
absl::StatusOr<Parameters> CompleteParameters(const v1::Model& model, const Parameters& given,
                                              const InputFiles& files);

}  // namespace lrd::services

#endif  // LRD_SERVICES_MODELS_H_
