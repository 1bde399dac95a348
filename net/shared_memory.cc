#include "net/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>

namespace lrd::net {

absl::StatusOr<Descriptor> CreateSharedMemory(size_t size) {
  Descriptor memory(memfd_create("lrd", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!memory.valid() || fchmod(memory.get(), S_IRUSR | S_IWUSR) != 0 ||
      ftruncate(memory.get(), size) != 0 ||
      fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    return absl::ErrnoToStatus(errno,
                               "cannot make shared memory (`--transport unicast` needs none)");
  }
  return memory;
}

absl::StatusOr<std::shared_ptr<char>> MapSharedMemory(const Descriptor& memory, size_t size) {
  if (lseek(memory.get(), 0, SEEK_END) != static_cast<off_t>(size)) {
    return absl::FailedPreconditionError("the shared memory is of another size");
  }
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (start == MAP_FAILED) {
    return absl::ErrnoToStatus(errno,
                               "cannot map shared memory (`--transport unicast` needs none)");
  }
  return std::shared_ptr<char>(static_cast<char*>(start),
                               [size](char* mapped) { munmap(mapped, size); });
}

}  // namespace lrd::net
