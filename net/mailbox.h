#ifndef LRD_NET_MAILBOX_H_
#define LRD_NET_MAILBOX_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "net/descriptor.h"

namespace lrd::net {

// Passes descriptors between one user's processes on one host, and never blocks.
//
// It is an abstract Unix socket, so it leaves no file behind, and only its own network namespace
// reaches it. Both ends refuse a process of any other user.
class Mailbox {
 public:
  struct Letter {
    std::string note;  // Of up to 64 bytes.
    Descriptor enclosed;
  };
  enum class Posting { kPosted, kTryAgain, kNobodyThere };

  static absl::StatusOr<Mailbox> Open(std::string_view name);
  static Posting Post(std::string_view name, std::string_view note, const Descriptor& enclosed);

  std::optional<Letter> Take();
  // One of these is readable when there may be more to take.
  std::vector<int> descriptors() const;

 private:
  explicit Mailbox(Descriptor listener) : listener_(std::move(listener)) {}

  Descriptor listener_;
  std::vector<Descriptor> callers_;  // They have connected, and have yet to send.
};

}  // namespace lrd::net

#endif  // LRD_NET_MAILBOX_H_
