#ifndef LRD_FEDERATES_SDK_CORE_STREAM_READER_H_
#define LRD_FEDERATES_SDK_CORE_STREAM_READER_H_

#include <string_view>

#include "federates/sdk/core/flow_control.h"
#include "federates/sdk/core/greeter.h"
#include "federates/sdk/core/membership.h"
#include "federates/sdk/core/parts.h"
#include "federates/sdk/core/saver.h"
#include "multicast/transport.h"

namespace lrd::core {

// Cuts the peers' streams into records, and passes each to the part that it is for.
class StreamReader : public multicast::Transport::Reader {
 public:
  StreamReader(Parts* parts, Greeter* greeter, Membership* membership, FlowControl* flow,
               Saver* saver)
      : parts_(*parts),
        greeter_(*greeter),
        membership_(*membership),
        flow_(*flow),
        saver_(*saver) {}

  size_t OnBytes(MemberId sender, Channel channel, uint64_t position,
                 std::string_view bytes) override;
  void OnSkipped(MemberId sender, Channel channel) override;
  void OnObserverBack(MemberId observer, Channel channel) override;

  uint64_t bytes_read() const { return bytes_read_; }

 private:
  enum class Outcome { kDone, kNotYet, kInvalid };

  Outcome OnRecord(Peer& peer, Channel channel, std::string_view record);
  Outcome OnPromise(Peer& peer, Channel channel, std::string_view record);
  Outcome OnEvent(Peer& peer, Channel channel, std::string_view record);
  Outcome OnFence(Peer& peer, std::string_view record);
  Outcome OnPeerRecord(Peer& peer, Channel channel, std::string_view record);

  Parts& parts_;
  Greeter& greeter_;
  Membership& membership_;
  FlowControl& flow_;
  Saver& saver_;
  uint64_t bytes_read_ = 0;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_STREAM_READER_H_
