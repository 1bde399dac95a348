#include "federates/sdk/socket_link.h"

#include "net/status.h"
#include "net/waker.h"

namespace lrd::sdk {

net::Address FromProto(const v1::Address& address) {
  return {address.ip(), static_cast<uint16_t>(address.port())};
}

v1::Address ToProto(const net::Address& address) {
  v1::Address proto;
  proto.set_ip(address.ip);
  proto.set_port(address.port);
  return proto;
}

absl::Status SocketLink::OpenGroups(const net::Address& first_group) {
  LRD_ASSIGN_OR_RETURN(net::UdpSocket groups,
                       net::UdpSocket::OpenForGroups(interface_, first_group.port));
  groups_.emplace(std::move(groups));
  first_group_ = first_group;
  return absl::OkStatus();
}

void SocketLink::OnView(const v1::View& view) {
  addresses_.clear();
  at_our_address_ = 0;
  for (const v1::Member& member : view.members()) {
    addresses_[member.id()] = FromProto(member.data_address());
    if (member.data_address().ip() == interface_.ip) ++at_our_address_;
  }
}

void SocketLink::set_neighbours(size_t count) {
  // Looping a datagram back costs a copy, and is needed only for peers here that share no memory.
  const bool loops = at_our_address_ > count + 1;
  if (std::exchange(loops_, loops) != loops) own_.SetMulticastLoop(loops);
}

bool SocketLink::SendToPeer(multicast::MemberId peer, std::string_view train,
                            size_t datagram_size) {
  const auto address = addresses_.find(peer);
  return address != addresses_.end() && own_.Send(address->second, train, datagram_size) == 0;
}

bool SocketLink::SendToGroup(multicast::Channel channel, std::string_view train,
                             size_t datagram_size) {
  return own_.Send({first_group_.ip + channel, first_group_.port}, train, datagram_size) == 0;
}

void SocketLink::Wake(multicast::MemberId peer, const multicast::Segment& segment,
                      multicast::Segment::Sleep sleep) {
  if (sleep == multicast::Segment::kOnFutex) return net::WakeFutex(&segment.futex());
  if (const auto address = addresses_.find(peer); address != addresses_.end())
    own_.Knock(address->second);
}

void SocketLink::JoinGroup(multicast::Channel channel) {
  if (groups_) status_.Update(groups_->JoinGroup(first_group_.ip + channel));
}

bool SocketLink::Receive(bool thorough, absl::FunctionRef<void(absl::Span<char>)> handle) {
  if (!groups_) return own_.Receive(handle);
  const bool usual = (groups_are_busier_ ? *groups_ : own_).Receive(handle);
  if (!thorough && ++polls_ % 8 != 0) return usual;
  const bool other = (groups_are_busier_ ? own_ : *groups_).Receive(handle);
  if (other && !usual) groups_are_busier_ = !groups_are_busier_;
  return usual || other;
}

std::vector<int> SocketLink::descriptors() const {
  if (groups_) return {own_.fd(), groups_->fd()};
  return {own_.fd()};
}

}  // namespace lrd::sdk
