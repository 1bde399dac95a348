#ifndef LRD_SERVICES_NODE_CATALOGUE_H_
#define LRD_SERVICES_NODE_CATALOGUE_H_

// The YAML file that says what a node will start. docs/deploy.md lists its keys.

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/node.pb.h"
#include "services/models.h"
#include "services/node/command.h"

namespace lrd::services {

inline constexpr int kMaxSlots = 4096;

struct Catalogue {
  struct Entry {
    v1::Model model;     // With no build.
    Command command;     // Its arguments may have "{parameter}" in them.
    std::string recipe;  // All of the entry that bears on a result, apart from paths.
  };

  std::optional<int> slots;
  Labels labels;
  std::vector<Entry> entries;
};

absl::StatusOr<Catalogue> ReadCatalogue(const std::string& path);

// The only way in which a node comes by a command. Refuses a model that is not in the catalogue,
// and parameters that are not of the model's types.
absl::StatusOr<Command> CommandFor(const Catalogue& catalogue, const v1::Job& job,
                                   const InputFiles& files);

}  // namespace lrd::services

#endif  // LRD_SERVICES_NODE_CATALOGUE_H_
