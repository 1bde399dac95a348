#ifndef LRD_CLI_EXPERIMENT_JOURNAL_H_
#define LRD_CLI_EXPERIMENT_JOURNAL_H_

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "cli/experiment/design.h"
#include "cli/json.h"
#include "net/descriptor.h"

namespace lrd::cli {

// An experiment's folder. docs/experiments.md gives its layout.
//
// Each run that has ended has a row, in a file of its own that is written in one step. The CSV is
// made from those, so neither a crash nor a spreadsheet can spoil what a later start resumes from.
class Journal {
 public:
  static constexpr int kFormatVersion = 1;

  // Makes the folder, or takes it up again, and locks it. Refuses one whose `setup` was another.
  // That is an object, whose keys complete the sentence "... has changed". A key that is new is
  // taken.
  static absl::StatusOr<Journal> Open(const std::filesystem::path& folder, Json setup);

  // Null if the run has not ended.
  const Json* Find(const Replication& replication) const;
  // Until Begin(), its row is still on disk.
  void Forget(const Replication& replication) { rows_.erase(replication.Name()); }
  // Empties the run's folder.
  absl::StatusOr<std::filesystem::path> Begin(const Replication& replication) const;
  absl::Status Add(const Replication& replication, Json row);
  // Puts the CSV in the order of the parameters and seeds, and not of the runs' ends.
  absl::Status Rewrite();

  std::filesystem::path csv() const { return folder_ / "results.csv"; }

 private:
  absl::Status Load();
  // Returns whether the row has a result that no other had.
  bool NoteColumns(const Json& row);
  std::string Line(const Json& row) const;

  std::filesystem::path folder_;
  net::Descriptor lock_;
  std::map<std::string, Json> rows_;
  std::set<std::string> results_;
};

}  // namespace lrd::cli

#endif  // LRD_CLI_EXPERIMENT_JOURNAL_H_
