#include "federates/sdk/core/stream_reader.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lrd::core {

size_t StreamReader::OnBytes(MemberId sender, Channel channel, uint64_t position,
                             std::string_view bytes) {
  Peer& peer = *parts_.peers.Find(sender);
  // A lost member's fences may never be met, and only the common channel keeps track of that.
  if (channel == kTimeChannel && peer.loss) return bytes.size();
  size_t used = 0;
  for (;;) {
    const std::string_view rest(bytes.data() + used, bytes.size() - used);
    const size_t size = RecordSize(rest);
    Outcome outcome = size > kMaxRecordSize ? Outcome::kInvalid : Outcome::kNotYet;
    if (size != 0 && size <= rest.size()) outcome = OnRecord(peer, channel, {rest.data(), size});
    if (outcome == Outcome::kInvalid) [[unlikely]] {
      parts_.Fail(
          absl::InternalError(absl::StrCat(*peer.name, " sent a record that is not valid")));
    }
    if (outcome != Outcome::kDone) break;
    used += size;
  }
  if (channel == kCommonChannel) peer.common_read = position + used;
  flow_.OnArrival(peer);
  bytes_read_ += bytes.size();
  return used;
}

StreamReader::Outcome StreamReader::OnRecord(Peer& peer, Channel channel, std::string_view record) {
  switch (KindOf(record)) {
    case Kind::kPromise:
      return OnPromise(peer, channel, record);
    case Kind::kCombined: {
      std::optional<CombinedPromise> combined = ParseCombined(record);
      if (!combined) return Outcome::kInvalid;
      parts_.combiner.OnCombined(*std::move(combined));
      return Outcome::kDone;
    }
    case Kind::kFence:
      return OnFence(peer, record);
    case Kind::kPeerRecord:
      return OnPeerRecord(peer, channel, record);
    default:
      return OnEvent(peer, channel, record);
  }
}

StreamReader::Outcome StreamReader::OnPromise(Peer& peer, Channel channel,
                                              std::string_view record) {
  const std::optional<Promise> promise = ParsePromise(record);
  if (!promise) return Outcome::kInvalid;
  parts_.combiner.OnPromise(*promise, channel);
  // Flow control and conditional promises go only by what all have been told. Otherwise we might
  // stop a stream in which the others have yet to reach this promise.
  if (channel == kTimeChannel) {
    parts_.time.OnQuietPromise(peer.id, promise->firm);
    return Outcome::kDone;
  }
  if (promise->firm < peer.promised) return peer.loss ? Outcome::kDone : Outcome::kInvalid;
  peer.promised = promise->firm;
  // A lost member's promise stays where it was until its data has been made whole.
  if (!peer.loss) parts_.time.OnPromise(peer.id, *promise);
  return Outcome::kDone;
}

StreamReader::Outcome StreamReader::OnEvent(Peer& peer, Channel channel, std::string_view record) {
  Event event;
  if (!ParseEvent(record, event)) return Outcome::kInvalid;
  peer.last_event.RaiseTo(event.tag);

  Delivery delivery{.kind = event.kind,
                    .timestamped = event.timestamped,
                    .channel = channel,
                    .subscription = event.class_id,
                    .tag = {event.tag.time, event.tag.microstep},
                    .count = event.count,
                    .object = event.object,
                    .sent = event.sent};
  if (IsMessage(event.kind)) [[likely]] {
    if (event.class_id >= peer.entries.size()) return Outcome::kDone;
    const Peer::Entry entry = peer.entries[event.class_id];
    const bool for_us = event.to == 0 ? !entry.within_region : event.to == parts_.self;
    if (entry.subscription == 0 || entry.channel != channel || !for_us) return Outcome::kDone;
    delivery.subscription = entry.subscription;
  } else if (event.kind == Kind::kGoodbye) {
    membership_.OnGoodbye(peer, delivery.Copy());
    return Outcome::kDone;
  } else if (parts_.config.observer && event.kind != Kind::kRestarted &&
             event.kind != Kind::kOwnership) {
    return Outcome::kDone;
  }
  parts_.Receive(peer, delivery, event.payload);
  return Outcome::kDone;
}

StreamReader::Outcome StreamReader::OnFence(Peer& peer, std::string_view record) {
  const std::optional<Fence> fence = ParseFence(record);
  if (!fence) return Outcome::kInvalid;
  if (!peer.routed[fence->channel] ||
      parts_.transport->ReadPosition(peer.id, fence->channel) >= fence->position) {
    return Outcome::kDone;
  }
  if (!peer.loss) return Outcome::kNotYet;
  peer.loss->open_fences.emplace_back(*fence, peer.promised);
  return Outcome::kDone;
}

StreamReader::Outcome StreamReader::OnPeerRecord(Peer& peer, Channel channel,
                                                 std::string_view record) {
  v1::PeerRecord proto;
  if (!proto.ParseFromString(BodyOf(record))) return Outcome::kInvalid;
  if (proto.has_hello()) greeter_.OnHello(peer, proto.hello());
  if (proto.has_welcome()) greeter_.OnWelcome(peer, proto.welcome());
  if (proto.has_save()) saver_.OnMark(peer, proto.save());
  if (proto.has_remains()) membership_.OnRemains(peer, proto.remains());
  if (proto.has_route() && proto.route().member() == parts_.self) {
    if (proto.route().channel() >= multicast::kMaxChannels) return Outcome::kInvalid;
    peer.routed.set(proto.route().channel());
    parts_.time.Uncover(peer.id);
  }
  for (const v1::Enter::Subscriber& subscriber : proto.enter().subscribers()) {
    if (subscriber.member() != parts_.self) continue;
    const uint32_t class_id = proto.enter().class_id();
    if (class_id >= kMaxClasses) return Outcome::kInvalid;
    if (class_id >= peer.entries.size()) peer.entries.resize(class_id + 1);
    // A later subscription may be on another channel, and have overtaken this one.
    if (subscriber.subscription() >= peer.entries[class_id].subscription)
      peer.entries[class_id] = {subscriber.subscription(), channel, subscriber.within_region()};
  }
  return Outcome::kDone;
}

void StreamReader::OnSkipped(MemberId sender, Channel channel) {
  Peer& peer = *parts_.peers.Find(sender);
  if (!parts_.config.observer) {
    parts_.Fail(absl::InternalError(absl::StrCat(*peer.name, " skipped part of its stream")));
  }
  for (Peer::Entry& entry : peer.entries) {
    if (entry.channel == channel) entry = {};
  }
  // In line with the channel's other events, so that it falls between the old ones and the new.
  Delivery missed{.kind = Kind::kMissed, .channel = channel};
  missed.tag = peer.source->Last(missed);
  missed.timestamped = missed.tag > parts_.time.granted();
  parts_.Receive(peer, missed, "");
}

void StreamReader::OnObserverBack(MemberId observer, Channel channel) {
  greeter_.OnObserverBack(*parts_.peers.Find(observer), channel);
}

}  // namespace lrd::core
