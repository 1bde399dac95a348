// Keeps a large federation's promises from costing N squared datagrams a step.
//
// A member that has nothing else to say to everybody makes a quiet promise: on its time channel,
// which goes only to those who get its data, and to one member, the hub. The hub writes the least
// of all promises to its common channel. That combined promise stands in, at each reader, for those
// of the members that send it no data.
//
// Anything unusual is said to everybody, as in a small federation: a promise that follows other
// records on the common channel, one that has been the newest for long, and all promises once any
// member has waited for its next event. So a hub that is slow or lost costs only time.

#ifndef LRD_FEDERATES_SDK_CORE_COMBINER_H_
#define LRD_FEDERATES_SDK_CORE_COMBINER_H_

#include <chrono>
#include <deque>
#include <optional>
#include <vector>

#include "federates/sdk/core/peer.h"
#include "federates/sdk/core/record_writer.h"
#include "federates/sdk/core/time_keeper.h"
#include "multicast/transport.h"

namespace lrd::core {

class Combiner {
 public:
  Combiner(TimeKeeper* time, RecordWriter* writer, Peers* peers)
      : time_(*time), writer_(*writer), peers_(*peers) {}
  void Attach(MemberId self, multicast::Transport* transport);

  // `candidates` for the hub, best first; none in a small federation. `newest` is the view's last
  // id.
  void OnView(std::vector<MemberId> candidates, MemberId newest);
  // Call when a peer has said goodbye.
  void Elect();
  MemberId hub() const { return hub_; }

  // Writes this member's promise, quietly if it can.
  void Write(const Promise& promise, bool to_all, Instant now);
  // Whether the last promise must now be written to all.
  bool OwesPromise(Instant now) const {
    return quiet_until_ != kNever && (now >= quiet_until_ || !CanBeQuiet());
  }

  Instant next_time() const { return quiet_until_; }

  void OnPromise(const Promise& promise, Channel channel) {
    all_hear_all_ |= promise.conditional > promise.firm;
    if (channel == kTimeChannel) newest_quiet_ = std::max(newest_quiet_, promise.firm);
  }
  void OnCombined(CombinedPromise combined) { waiting_.push_back(std::move(combined)); }

  // Passes on the combined promises whose turn has come.
  void Apply() {
    if (!waiting_.empty()) ApplyWaiting();
  }
  // At the hub, writes a combined promise if there is news for which somebody may be waiting.
  void Combine() {
    if (hub_ == self_ && combined_ < newest_quiet_) WriteCombined();
  }

 private:
  bool CanBeQuiet() const;
  bool FindListeners(Instant now);
  bool HasRead(MemberId member, uint64_t position) const;
  void ApplyWaiting();
  void WriteCombined();

  TimeKeeper& time_;
  RecordWriter& writer_;
  Peers& peers_;
  multicast::Transport* transport_ = nullptr;
  MemberId self_ = 0;
  MemberId newest_ = 0;
  std::vector<MemberId> candidates_;
  MemberId hub_ = 0;
  bool all_hear_all_ = false;

  Tag promised_ = Tag::BeforeStart();
  // The head of the common channel after the last promise there; empty if the hub has changed
  // since.
  std::optional<uint64_t> quiet_from_;
  uint64_t written_before_ = 0;  // That promise, on all channels.
  std::optional<bool> has_few_listeners_;
  Instant quiet_until_ = kNever;  // Set while the last promise is a quiet one.

  std::deque<CombinedPromise> waiting_;

  Tag newest_quiet_ = Tag::BeforeStart();
  Tag combined_ = Tag::BeforeStart();
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_COMBINER_H_
