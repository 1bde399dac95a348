#include "federates/sdk/core/record_writer.h"

#include <ranges>

#include "proto/peer.pb.h"

namespace lrd::core {

void RecordWriter::WriteAnnouncement(const Event& event) {
  WriteFences();
  WriteMessage(kCommonChannel, event);
}

void RecordWriter::WritePromise(const Promise& promise) {
  WriteFences();
  AppendPromise(transport_->Writer(kCommonChannel), promise);
}

void RecordWriter::WriteQuietPromise(const Promise& promise) {
  net::ByteQueue& out = transport_->Writer(kTimeChannel);
  // The common channel first, since it tells a reader which other fences concern it.
  for (const Channel channel : std::views::reverse(transport_->channels())) {
    const uint64_t head = transport_->Head(channel);
    if (channel != kTimeChannel && std::exchange(quietly_fenced_[channel], head) != head)
      AppendFence(out, {channel, head});
  }
  AppendPromise(out, promise);
}

void RecordWriter::WritePeerRecord(const v1::PeerRecord& record, Channel channel) {
  AppendPeerRecord(transport_->Writer(channel), record.SerializeAsString());
}

void RecordWriter::WriteFences() {
  for (const Channel channel : transport_->channels()) {
    if (channel == kCommonChannel || channel == kTimeChannel) continue;
    const uint64_t head = transport_->Head(channel);
    if (std::exchange(fenced_[channel], head) == head) continue;
    // Otherwise those who do not receive the channel would get promises that the others cannot
    // read yet, and conditional promises count only among members who have read the same.
    transport_->Fence(channel);
    AppendFence(transport_->Writer(kCommonChannel), {channel, head});
  }
}

void RecordWriter::Route(Channel channel, MemberId member, bool repeat, Instant now) {
  if (channel == kCommonChannel) return;
  if (!transport_->AddReceiver(channel, member, now) && !repeat) return;
  v1::PeerRecord record;
  record.mutable_route()->set_member(member);
  record.mutable_route()->set_channel(channel);
  WritePeerRecord(record);
}

}  // namespace lrd::core
