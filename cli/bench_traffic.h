#ifndef LRD_CLI_BENCH_TRAFFIC_H_
#define LRD_CLI_BENCH_TRAFFIC_H_

#include <chrono>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "lrd/federate.h"

namespace lrd::cli {

using Clock = std::chrono::steady_clock;

inline double SecondsSince(Clock::time_point start) { return ToSeconds(Clock::now() - start); }

// Makes this federate's messages, and checks every byte of the others'.
class Traffic {
 public:
  explicit Traffic(const Federate& federate)
      : self_(federate.index()),
        seconds_(federate.Parameter<double>("seconds")),
        message_(federate.Parameter<size_t>("bytes"), '\0'),
        received_(federate.count()) {
    for (size_t i = 0; i < message_.size(); ++i) message_[i] = static_cast<char>(i * 7);
  }

  // Federate 0 marks its last message once the time is up.
  std::string_view Next(uint64_t check_time_every) {
    const bool is_slow = warm_up_ < kWarmUp;
    const bool last = self_ == 0 && is_warm() && (is_slow || sent_ % check_time_every == 0) &&
                      SecondsSince(began_) >= seconds_;
    if (sent_ == 0) began_ = Clock::now();
    if (!is_warm() && (sent_ == kWarmUp || SecondsSince(began_) > kLongestWarmUp)) {
      warm_up_ = sent_;
      began_ = Clock::now();
    }
    const Head head{sent_++, self_, last ? 1u : 0u};
    ended_ |= last;
    std::memcpy(message_.data(), &head, sizeof head);
    return message_;
  }

  void Check(const Message& message) {
    const auto bytes = message.Get<std::string_view>("data");
    Head head{};
    if (bytes.size() == message_.size()) std::memcpy(&head, bytes.begin(), sizeof head);
    if (bytes.size() != message_.size() || head.sequence != received_.at(head.sender)++ ||
        bytes.substr(sizeof head) != std::string_view(message_).substr(sizeof head)) {
      throw std::runtime_error("a message was damaged, lost or out of order");
    }
    ended_ |= head.last != 0;
    ++total_received_;
  }

  // Steps a second since the warm-up, for one that sends once in each.
  double Rate() const { return (sent_ - warm_up_) / SecondsSince(began_); }
  bool is_warm() const { return warm_up_ != 0; }
  bool ended() const { return ended_; }
  uint64_t sent() const { return sent_; }
  uint64_t total_received() const { return total_received_; }

 private:
  // The timing starts after this many messages, or seconds.
  static constexpr uint64_t kWarmUp = 100;
  static constexpr double kLongestWarmUp = 1;

  struct Head {
    uint64_t sequence;
    uint32_t sender;
    uint32_t last;
  };

  uint32_t self_;
  double seconds_;
  std::string message_;
  std::vector<uint64_t> received_;  // From each sender.
  uint64_t total_received_ = 0;
  uint64_t sent_ = 0;
  uint64_t warm_up_ = 0;  // Messages, once it is over.
  bool ended_ = false;
  Clock::time_point began_;
};

}  // namespace lrd::cli

#endif  // LRD_CLI_BENCH_TRAFFIC_H_
