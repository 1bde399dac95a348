#include "services/task_group/chunk_store.h"

#include <chrono>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "services/input_files.h"

namespace lrd::services {

constexpr Duration kKept = std::chrono::minutes(5);

ChunkStore::ChunkStore(Store store, Instant now) : store_(std::move(store)) {
  for (auto& [key, contents] : store_.TakeRows()) {
    bytes_ += contents.size();
    const std::string hash = rpc::ChunkHash(contents);
    entries_[hash] = {std::move(contents), now};
  }
}

absl::Status ChunkStore::Put(const v1::Chunk& chunk, Instant now) {
  if (chunk.contents().size() > rpc::kChunkSize ||
      chunk.hash() != rpc::ChunkHash(chunk.contents())) {
    return absl::InvalidArgumentError("a chunk holds up to 1 MiB, and must match its hash");
  }
  if (!entries_.contains(chunk.hash())) {
    if (bytes_ + chunk.contents().size() > kMaxBytes) {
      return absl::ResourceExhaustedError(
          "the input files and checkpoints of all tasks may come to at most 1 GiB; try again when "
          "some have ended");
    }
    store_.Put(absl::BytesToHexString(chunk.hash()), chunk.contents());
    bytes_ += chunk.contents().size();
  }
  entries_[chunk.hash()] = {chunk.contents(), now};
  return absl::OkStatus();
}

absl::StatusOr<v1::Chunk> ChunkStore::Get(const std::string& hash) const {
  const auto entry = entries_.find(hash);
  if (entry == entries_.end()) return absl::NotFoundError("the services no longer have that file");
  v1::Chunk chunk;
  chunk.set_hash(hash);
  chunk.set_contents(entry->second.contents);
  return chunk;
}

absl::Status ChunkStore::Keep(const InputFiles& files, Instant now) {
  for (const v1::InputFile& file : files) {
    for (const std::string& hash : file.chunks()) {
      const auto entry = entries_.find(hash);
      if (entry == entries_.end())
        return absl::DataLossError(absl::StrCat("the services lack a piece of ", file.path()));
      entry->second.used = now;
    }
  }
  return absl::OkStatus();
}

void ChunkStore::Release(const InputFiles& files, Instant now) {
  for (const v1::InputFile& file : files) {
    for (const std::string& hash : file.chunks()) {
      if (const auto entry = entries_.find(hash); entry != entries_.end())
        entry->second.used = now - kKept + std::chrono::seconds(10);
    }
  }
}

void ChunkStore::DropUnused(Instant now) {
  std::erase_if(entries_, [&](const auto& entry) {
    if (now - entry.second.used < kKept) return false;
    store_.Erase(absl::BytesToHexString(entry.first));
    bytes_ -= entry.second.contents.size();
    return true;
  });
}

}  // namespace lrd::services
