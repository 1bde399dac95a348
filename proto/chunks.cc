#include "proto/chunks.h"

#include "net/crypto.h"

namespace lrd::rpc {

std::string ChunkHash(std::string_view contents) {
  net::Digest digest;
  digest.Add(contents);
  return digest.Bytes();
}

v1::InputFile CutUp(const std::string& path, std::string_view contents, Chunks& chunks) {
  v1::InputFile file;
  file.set_path(path);
  for (size_t at = 0; at < contents.size(); at += kChunkSize) {
    const std::string_view chunk = contents.substr(at, kChunkSize);
    file.add_chunks(chunks.emplace(ChunkHash(chunk), chunk).first->first);
  }
  return file;
}

}  // namespace lrd::rpc
