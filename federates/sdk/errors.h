#ifndef LRD_FEDERATES_SDK_ERRORS_H_
#define LRD_FEDERATES_SDK_ERRORS_H_

// Between the SDK's error codes and those of absl::Status, which are also gRPC's.

#include <algorithm>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "lrd/error.h"

namespace lrd::sdk {

inline constexpr std::pair<absl::StatusCode, Error::Code> kErrorCodes[] = {
    {absl::StatusCode::kInvalidArgument, Error::Code::kInvalidArgument},
    {absl::StatusCode::kNotFound, Error::Code::kNotFound},
    {absl::StatusCode::kAlreadyExists, Error::Code::kAlreadyExists},
    {absl::StatusCode::kFailedPrecondition, Error::Code::kWrongState},
    {absl::StatusCode::kDeadlineExceeded, Error::Code::kTimedOut},
    {absl::StatusCode::kCancelled, Error::Code::kCancelled},
    {absl::StatusCode::kAborted, Error::Code::kRunFailed},
    {absl::StatusCode::kResourceExhausted, Error::Code::kLimitExceeded},
    {absl::StatusCode::kUnauthenticated, Error::Code::kRefused},
    {absl::StatusCode::kPermissionDenied, Error::Code::kRefused},
    {absl::StatusCode::kUnavailable, Error::Code::kUnavailable},
    {absl::StatusCode::kInternal, Error::Code::kInternal},
};

inline Error::Code ErrorCodeOf(absl::StatusCode code) {
  const auto* known = std::ranges::find(kErrorCodes, code, [](const auto& c) { return c.first; });
  return known == std::end(kErrorCodes) ? Error::Code::kInternal : known->second;
}

inline absl::StatusCode StatusCodeOf(Error::Code code) {
  return std::ranges::find(kErrorCodes, code, [](const auto& c) { return c.second; })->first;
}

[[noreturn]] inline void Throw(const absl::Status& status) {
  throw Error(ErrorCodeOf(status.code()), std::string(status.message()));
}

inline void Check(const absl::Status& status) {
  if (!status.ok()) [[unlikely]] {
    Throw(status);
  }
}

template <typename T>
T Check(absl::StatusOr<T> result) {
  Check(result.status());
  return *std::move(result);
}

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_ERRORS_H_
