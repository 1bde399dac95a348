#ifndef LRD_MULTICAST_FRAME_SENDER_H_
#define LRD_MULTICAST_FRAME_SENDER_H_

#include <memory>
#include <string_view>
#include <vector>

#include "multicast/counters.h"
#include "multicast/frames.h"
#include "multicast/link.h"
#include "net/seal.h"

namespace lrd::multicast {

// The destination in the header of a datagram that is meant for all of a channel's receivers.
inline constexpr uint32_t kChannelDestination = 0x80000000;

// How to reach a set of peers.
struct Audience {
  Channel channel = 0;
  bool group = false;           // Some listen to the channel's multicast group.
  std::vector<MemberId> peers;  // Each of these needs a copy of its own.
};

// Cuts stream bytes into frames, seals frames into datagrams, and hands trains of them to the link.
class FrameSender {
 public:
  FrameSender(MemberId self, std::string_view key, Link* link, Counters* counters);

  void set_datagram_size(size_t size);
  // The stream bytes that fit one datagram, and one train.
  size_t datagram_payload() const {
    return datagram_size_ - net::kSealOverhead - DataFrame::kHeaderSize;
  }
  size_t train_payload() const { return train_length_ * datagram_payload(); }

  void Send(const Audience& to, const Frame& frame);
  void Send(MemberId to, const Frame& frame);
  // One datagram of `size` bytes, whatever the size of the others.
  void SendCall(MemberId to, size_t size);

  // These take any number of bytes.
  void SendData(const Audience& to, const DataFrame& frame);
  void SendRepair(MemberId to, const RepairFrame& frame);
  void SendRepairToGroup(RepairFrame frame);

 private:
  void Append(uint32_t destination, const Frame& frame);
  void SendTrain(const Audience& to);
  void SendTrain(MemberId to);
  void Count(bool sent, uint64_t& counter);
  template <typename To, typename Piece>
  void SendPieces(const To& to, uint32_t destination, Piece piece);

  net::Sealer sealer_;
  Link* link_;
  Counters* counters_;
  size_t datagram_size_ = 0;
  size_t train_length_ = 0;
  std::unique_ptr<char[]> train_;
  size_t train_size_ = 0;
  size_t train_count_ = 0;
};

}  // namespace lrd::multicast

#endif  // LRD_MULTICAST_FRAME_SENDER_H_
