#ifndef LRD_FEDERATES_SDK_TRACE_H_
#define LRD_FEDERATES_SDK_TRACE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "net/crypto.h"

namespace lrd::sdk {

// A hash of a sequence of parts, which can be put down and taken up again: block by block, the hash
// so far is hashed with what has come since.
class Trace {
 public:
  // Goes on from another's state().
  explicit Trace(std::string state = "") : state_(std::move(state)) {}

  void Add(uint64_t number) {
    state_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void Add(std::string_view part) {
    Add(part.size());
    if (state_.append(part).size() >= kBlockSize) state_ = Bytes();
  }

  std::string Bytes() const {
    net::Digest digest;
    digest.Add(state_);
    return digest.Bytes();
  }
  const std::string& state() const { return state_; }

 private:
  static constexpr size_t kBlockSize = 16 << 10;

  std::string state_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_TRACE_H_
