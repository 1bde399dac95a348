#ifndef LRD_SERVICES_TASK_GROUP_CHUNK_STORE_H_
#define LRD_SERVICES_TASK_GROUP_CHUNK_STORE_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "net/time.h"
#include "services/models.h"
#include "services/store.h"

namespace lrd::services {

// The pieces of the tasks' input files and checkpoints, by their hash, so that many runs share one
// copy.
class ChunkStore {
 public:
  static constexpr size_t kMaxBytes = 1 << 30;

  ChunkStore(Store store, Instant now);

  absl::Status Put(const v1::Chunk& chunk, Instant now);
  absl::StatusOr<v1::Chunk> Get(const std::string& hash) const;
  // Keeps their pieces for five more minutes. Fails with DATA_LOSS if one is not here.
  absl::Status Keep(const InputFiles& files, Instant now);
  // Keeps them only for those who are fetching them now, unless they are kept again.
  void Release(const InputFiles& files, Instant now);
  void DropUnused(Instant now);

 private:
  struct Entry {
    std::string contents;
    Instant used;
  };

  Store store_;
  std::map<std::string, Entry> entries_;
  size_t bytes_ = 0;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_TASK_GROUP_CHUNK_STORE_H_
