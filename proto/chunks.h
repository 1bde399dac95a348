// Files travel through the task group manager in pieces, which are named by their hash.

#ifndef LRD_PROTO_CHUNKS_H_
#define LRD_PROTO_CHUNKS_H_

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "proto/node.pb.h"

namespace lrd::rpc {

inline constexpr size_t kChunkSize = 1 << 20;

using Chunks = std::map<std::string, std::string>;  // By hash.

std::string ChunkHash(std::string_view contents);

// Adds the file's pieces to `chunks`.
v1::InputFile CutUp(const std::string& path, std::string_view contents, Chunks& chunks);

}  // namespace lrd::rpc

#endif  // LRD_PROTO_CHUNKS_H_
