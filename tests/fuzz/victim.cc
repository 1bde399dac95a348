#include "tests/fuzz/victim.h"

#include <string>

namespace lrd::fuzz {
namespace {

constexpr multicast::MemberId kSelf = 1;
constexpr multicast::MemberId kPeer = 2;
constexpr char kKey[] = "the federation's key";

v1::Member MemberOf(multicast::MemberId id) {
  v1::Member member;
  member.set_id(id);
  member.set_name(std::to_string(id));
  member.set_join_id(member.name());
  member.set_regulating(true);
  return member;
}

}  // namespace

Victim::Victim()
    : engine_({.name = "1", .max_step_bytes = 1 << 20}),
      sealer_(kPeer, core::DataKey(kKey, MemberOf(kPeer))) {
  engine_.Subscribe("A").IgnoreError();
  engine_.WantDepartures();
  engine_.outbox()
      .Register(*engine_.Publish("A", /*timestamped=*/true), "", {{"x", 1}})
      .IgnoreError();
  core::Engine::Ticket ticket{.member = MemberOf(kSelf), .asked = now_};
  ticket.response.set_member(kSelf);
  ticket.response.set_key(kKey);
  ticket.response.set_silence_timeout_ns(Duration(std::chrono::seconds(10)).count());
  engine_.Begin(ticket, this, now_);
  v1::View view;
  for (const auto id : {kSelf, kPeer}) *view.add_members() = MemberOf(id);
  engine_.OnView(view, now_);
  engine_.Start(Duration(0));
}

void Victim::TakeDatagram(std::string datagram) {
  now_ += std::chrono::milliseconds(1);
  engine_.OnDatagram(absl::MakeSpan(datagram), now_);
  engine_.Update(now_);
  ReadDeliveries();
  if (!engine_.time().pending()) engine_.Request(model::Tag::Forever(), /*next_event=*/true);
}

void Victim::TakeSealed(std::string_view contents) {
  std::string datagram(contents.size() + net::kSealOverhead, '\0');
  contents.copy(datagram.data() + net::kSealHeaderSize, contents.size());
  sealer_.Seal(kSelf, datagram.data(), contents.size());
  TakeDatagram(std::move(datagram));
}

void Victim::TakeFrame(const multicast::Frame& frame) {
  char bytes[multicast::kMinDatagramSize];
  net::ByteWriter out(bytes);
  multicast::WriteFrame(frame, out);
  TakeSealed({bytes, out.size()});
}

void Victim::ReadDeliveries() {
  net::ByteQueue batch;
  engine_.TakeDeliveries(batch);
  size_t next = 0;
  core::VisitDeliveries(batch, next, [](const core::Delivery&, std::string_view payload) {
    net::ByteReader in(payload);
    for (Value value; core::ReadField(in, value);) {
    }
  });
}

}  // namespace lrd::fuzz
