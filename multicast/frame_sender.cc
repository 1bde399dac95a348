#include "multicast/frame_sender.h"

#include <algorithm>
#include <type_traits>

#include "net/udp_socket.h"

namespace lrd::multicast {

FrameSender::FrameSender(MemberId self, std::string_view key, Link* link, Counters* counters)
    : sealer_(self, key),
      link_(link),
      counters_(counters),
      train_(std::make_unique_for_overwrite<char[]>(net::kMaxTrainBytes)) {
  set_datagram_size(kMinDatagramSize);
}

void FrameSender::set_datagram_size(size_t size) {
  datagram_size_ = std::clamp(size, kMinDatagramSize, kMaxDatagramSize);
  train_length_ = std::min(net::kMaxTrainBytes / datagram_size_, net::kMaxTrainLength);
}

void FrameSender::Send(const Audience& to, const Frame& frame) {
  Append(kChannelDestination | to.channel, frame);
  SendTrain(to);
}

void FrameSender::Send(MemberId to, const Frame& frame) {
  Append(to, frame);
  SendTrain(to);
}

void FrameSender::SendCall(MemberId to, size_t size) {
  static constexpr char kZeros[kMaxDatagramSize] = {};
  constexpr size_t kLeast = net::kSealOverhead + CallFrame::kHeaderSize;
  Append(to, CallFrame{.padding = {kZeros, std::max(size, kLeast) - kLeast}});
  Count(link_->SendToPeer(to, {train_.get(), train_size_}, train_size_), counters_->unicast_sent);
  train_size_ = train_count_ = 0;
}

void FrameSender::SendData(const Audience& to, const DataFrame& frame) {
  SendPieces(to, kChannelDestination | to.channel, frame);
}

void FrameSender::SendRepair(MemberId to, const RepairFrame& frame) { SendPieces(to, to, frame); }

void FrameSender::SendRepairToGroup(RepairFrame frame) {
  frame.echo = 0;  // It is by one receiver's clock.
  SendPieces(Audience{.channel = frame.channel, .group = true}, kChannelDestination | frame.channel,
             frame);
}

template <typename To, typename Piece>
void FrameSender::SendPieces(const To& to, uint32_t destination, Piece piece) {
  const size_t payload = datagram_size_ - net::kSealOverhead - Piece::kHeaderSize;
  for (std::string_view rest = piece.bytes; !rest.empty();) {
    piece.bytes = rest.substr(0, payload);
    Append(destination, piece);
    if constexpr (std::is_same_v<Piece, RepairFrame>) ++counters_->repairs_sent;
    piece.position += piece.bytes.size();
    rest.remove_prefix(piece.bytes.size());
    if (rest.empty() || train_count_ == train_length_) SendTrain(to);
  }
}

void FrameSender::Append(uint32_t destination, const Frame& frame) {
  char* datagram = train_.get() + train_size_;
  net::ByteWriter out(datagram + net::kSealHeaderSize);
  WriteFrame(frame, out);
  train_size_ += sealer_.Seal(destination, datagram, out.size());
  ++train_count_;
}

void FrameSender::SendTrain(const Audience& to) {
  const std::string_view train(train_.get(), train_size_);
  if (to.group) {
    Count(link_->SendToGroup(to.channel, train, datagram_size_), counters_->multicast_sent);
  }
  for (const MemberId peer : to.peers) {
    Count(link_->SendToPeer(peer, train, datagram_size_), counters_->unicast_sent);
  }
  train_size_ = train_count_ = 0;
}

void FrameSender::SendTrain(MemberId to) {
  Count(link_->SendToPeer(to, {train_.get(), train_size_}, datagram_size_),
        counters_->unicast_sent);
  train_size_ = train_count_ = 0;
}

void FrameSender::Count(bool sent, uint64_t& counter) {
  (sent ? counter : counters_->send_errors) += train_count_;
}

}  // namespace lrd::multicast
