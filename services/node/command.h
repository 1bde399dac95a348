#ifndef LRD_SERVICES_NODE_COMMAND_H_
#define LRD_SERVICES_NODE_COMMAND_H_

// Commands and labels, as both federation files and catalogues have them.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "net/address.h"
#include "net/credential.h"

namespace lrd::model {
class Yaml;
}

namespace lrd::services {

struct Command {
  std::vector<std::string> arguments;              // The first is the program's path.
  std::map<std::string, std::string> environment;  // On top of this process's own.
  std::string folder;
};

// From `key` and 'env' of an entry in a file that lies in `folder`.
Command ReadCommand(const model::Yaml& entry, const std::string& key,
                    const std::filesystem::path& folder, bool must_exist = true);

// A hash of the program, of the other files that the command names by their full paths, and of
// `recipe`.
absl::StatusOr<std::string> BuildOf(const Command& command, std::string_view recipe = {});

// The variables by which a federate finds the services.
std::map<std::string, std::string> FederateEnvironment(const std::string& services,
                                                       const net::Credential& credential,
                                                       const net::Interface& interface);

// How many cores this process may use.
int CoreCount();

using Labels = std::map<std::string, std::string>;

// "site=lab"; or "gpu", which is short for "gpu=true".
absl::Status AddLabel(std::string_view text, Labels& labels);
// A mapping, a list of such texts, or one.
Labels ReadLabels(const model::Yaml& value);

}  // namespace lrd::services

#endif  // LRD_SERVICES_NODE_COMMAND_H_
