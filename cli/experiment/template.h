#ifndef LRD_CLI_EXPERIMENT_TEMPLATE_H_
#define LRD_CLI_EXPERIMENT_TEMPLATE_H_

#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "cli/experiment/design.h"
#include "cli/federation_file.h"
#include "cli/json.h"

namespace lrd::cli {

// What an experiment's runs have in common. It reads the input files once, so that all get the
// same.
class Template {
 public:
  static absl::StatusOr<Template> Create(Plan plan, const Design& design);

  // For Journal::Open(): hashes of all that the results depend on, but for the seed and the swept
  // values.
  const Json& setup() const { return setup_; }
  const Plan& plan() const { return plan_; }

  // The plan of one run, whose federates are to work in `folder`. Its task lists the files to put
  // there.
  absl::StatusOr<Plan> For(const Replication& replication,
                           const std::filesystem::path& folder) const;

 private:
  bool RunsBesideTheFile(const std::string& federate) const;
  // Federates will run in another folder. What lies outside this one gets its full path, and so
  // does a script, which may need its neighbours. The rest is copied.
  std::string Moved(const std::string& word, bool script = false) const;
  absl::Status ReadFiles(const Design& design);
  absl::Status Describe(const Design& design);
  absl::Status NoteFile(const std::filesystem::path& path);

  Plan plan_;
  std::map<std::string, v1::InputFile> swept_files_;  // By the value that names each.
  Json setup_;
};

}  // namespace lrd::cli

#endif  // LRD_CLI_EXPERIMENT_TEMPLATE_H_
