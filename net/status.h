// Early returns for absl::Status and absl::StatusOr.

#ifndef LRD_NET_STATUS_H_
#define LRD_NET_STATUS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define LRD_RETURN_IF_ERROR(expression)                                              \
  do {                                                                               \
    if (absl::Status lrd_status = (expression); !lrd_status.ok()) return lrd_status; \
  } while (false)

// LRD_ASSIGN_OR_RETURN(int port, ParsePort(text));
#define LRD_ASSIGN_OR_RETURN(target, expression) \
  LRD_ASSIGN_OR_RETURN_VIA(LRD_JOIN(lrd_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define LRD_ASSIGN_OR_RETURN_VIA(result, target, expression) \
  auto result = (expression);                                \
  if (!result.ok()) return std::move(result).status();       \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define LRD_JOIN(a, b) LRD_JOIN_EXPANDED(a, b)
#define LRD_JOIN_EXPANDED(a, b) a##b

#endif  // LRD_NET_STATUS_H_
