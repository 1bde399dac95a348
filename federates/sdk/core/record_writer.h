#ifndef LRD_FEDERATES_SDK_CORE_RECORD_WRITER_H_
#define LRD_FEDERATES_SDK_CORE_RECORD_WRITER_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "federates/sdk/core/records.h"
#include "multicast/transport.h"

namespace lrd::v1 {
class PeerRecord;
}

namespace lrd::core {

// Writes this member's records to its streams. It numbers the timestamped events, and puts fences
// before those records of the common channel that speak for all channels.
class RecordWriter {
 public:
  void Attach(multicast::Transport* transport) { transport_ = transport; }

  // The result lasts until the channel is next used.
  EventBytes WriteMessage(Channel channel, const Event& event, Fields fields = {}) {
    return AppendEvent(transport_->Writer(channel), event, event.timestamped ? ++sent_ : 0, fields);
  }
  // An event that belongs to no class.
  void WriteAnnouncement(const Event& event);
  void WritePromise(const Promise& promise);
  // For the receivers of the time channel alone.
  void WriteQuietPromise(const Promise& promise);
  void WritePeerRecord(const v1::PeerRecord& record, Channel channel = kCommonChannel);
  void WriteFences();

  // Makes `member` a receiver of `channel`, and tells it so unless it knows, or if `repeat`.
  void Route(Channel channel, MemberId member, bool repeat, Instant now);
  // `member` has just been sent a snapshot, whose size is no fault of its own.
  void Excuse(MemberId member) { transport_->Excuse(member); }

  // How many timestamped events have been written.
  uint64_t sent() const { return sent_; }

 private:
  multicast::Transport* transport_ = nullptr;
  uint64_t sent_ = 0;
  // Where each channel's last fence stands: on the common channel, and on the time channel.
  std::array<uint64_t, multicast::kMaxChannels> fenced_{};
  std::array<uint64_t, multicast::kMaxChannels> quietly_fenced_{};
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_RECORD_WRITER_H_
