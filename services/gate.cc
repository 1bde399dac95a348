#include "services/gate.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "proto/client.h"

namespace lrd::services {

constexpr Duration kBurst = std::chrono::seconds(1);

Gate::Counts Gate::counts() {
  const std::lock_guard lock(mutex_);
  return counts_;
}

grpc::Status Gate::Process(const InputMetadata& headers, grpc::AuthContext* /*context*/,
                           OutputMetadata* /*consumed*/, OutputMetadata* /*response*/) {
  const std::lock_guard lock(mutex_);
  grpc::Status status = Judge(headers);
  ++counts_.calls;
  if (!status.ok()) ++counts_.refused;
  return status;
}

grpc::Status Gate::Judge(const InputMetadata& headers) {
  const auto header = [&](const char* name, const char* otherwise) {
    const auto found = headers.find(name);
    return found == headers.end() ? otherwise
                                  : std::string(found->second.data(), found->second.size());
  };
  if (const std::string theirs = header(rpc::kProtocolHeader, rpc::kProtocol);
      theirs != rpc::kProtocol) {
    return {grpc::FAILED_PRECONDITION, absl::StrCat("this client speaks version ", theirs,
                                                    " of LRD's protocol, and the services version ",
                                                    rpc::kProtocol, "; use one release of LRD")};
  }
  if (const std::string_view why = why_closed_(); !why.empty())
    return {grpc::UNAVAILABLE, std::string(why)};
  const Instant now = Now();
  if (now >= next_sweep_) {
    absl::erase_if(busy_until_, [&](const auto& entry) { return entry.second < now; });
    next_sweep_ = now + kBurst;
  }
  Instant& busy_until = busy_until_[header(rpc::kClientHeader, "")];
  if (busy_until >= now + kBurst) {
    return {grpc::RESOURCE_EXHAUSTED,
            absl::StrCat(rpc::kTooManyCalls, ": a client may make ", calls_per_second_,
                         " a second (lrd serve --max-calls)")};
  }
  busy_until = std::max(busy_until, now) + kBurst / calls_per_second_;
  return grpc::Status::OK;
}

}  // namespace lrd::services
