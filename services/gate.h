#ifndef LRD_SERVICES_GATE_H_
#define LRD_SERVICES_GATE_H_

#include <grpcpp/security/auth_metadata_processor.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "net/time.h"

namespace lrd::services {

// Sees every call before its service does. Refuses one of another protocol version, one past its
// client's limit, and all while it is closed.
class Gate final : public grpc::AuthMetadataProcessor {
 public:
  struct Counts {
    uint64_t calls = 0;
    uint64_t refused = 0;
  };

  // A client may make a whole second's calls at once. `why_closed` is empty while calls may come.
  Gate(int calls_per_second, std::function<std::string_view()> why_closed)
      : calls_per_second_(calls_per_second), why_closed_(std::move(why_closed)) {}

  Counts counts();

  bool IsBlocking() const override { return false; }
  grpc::Status Process(const InputMetadata& headers, grpc::AuthContext* context,
                       OutputMetadata* consumed, OutputMetadata* response) override;

 private:
  grpc::Status Judge(const InputMetadata& headers);

  const int calls_per_second_;
  const std::function<std::string_view()> why_closed_;
  std::mutex mutex_;
  Counts counts_;
  // By client: when its calls so far would end, if they were evenly spaced.
  absl::flat_hash_map<std::string, Instant> busy_until_;
  Instant next_sweep_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_GATE_H_
