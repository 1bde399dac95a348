// Memory that processes share by passing its descriptor. It has no name in any file system, and
// the kernel frees it with its last user, however that ends.

#ifndef LRD_NET_SHARED_MEMORY_H_
#define LRD_NET_SHARED_MEMORY_H_

#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "net/descriptor.h"

namespace lrd::net {

// Zeroes, which take up no memory until they are touched. The size cannot be changed.
absl::StatusOr<Descriptor> CreateSharedMemory(size_t size);

// Fails unless the memory has that size. The mapping outlasts the descriptor.
absl::StatusOr<std::shared_ptr<char>> MapSharedMemory(const Descriptor& memory, size_t size);

}  // namespace lrd::net

#endif  // LRD_NET_SHARED_MEMORY_H_
