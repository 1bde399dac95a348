#ifndef LRD_FEDERATES_SDK_CORE_INBOX_H_
#define LRD_FEDERATES_SDK_CORE_INBOX_H_

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "federates/sdk/core/delivery.h"

namespace lrd::core {

// Timestamped events that wait for their grant. They leave in one order, whatever the order of
// their arrival: by tag, then by their sender's name, then by that sender's own count.
class Inbox {
 public:
  // One sender's events.
  class Source {
   public:
    size_t bytes() const { return bytes_; }
    // The tag of the last event pushed that `delivery` would queue behind.
    [[gnu::always_inline]] Tag Last(const Delivery& delivery) const {
      return QueueOf(delivery) < queues_.size() ? queues_[QueueOf(delivery)].last : Tag{};
    }

   private:
    friend class Inbox;
    struct Queue {
      net::ByteQueue events;
      Tag last;
    };
    const std::string* name_ = nullptr;
    size_t rank_ = 0;  // Its place among the sources.
    bool closed_ = false;
    size_t bytes_ = 0;
    Tag first_ = Tag::Forever();
    std::vector<Queue> queues_;
  };
  using Visitor = absl::FunctionRef<void(const Delivery&, std::string_view)>;

  // The source lasts until it is closed.
  Source* Open(const std::string* name);
  void Close(Source* source);

  // The tag must not be before source.Last().
  [[gnu::always_inline]] void Push(Source& source, const Delivery& delivery,
                                   std::string_view payload) {
    const size_t index = QueueOf(delivery);
    if (index >= source.queues_.size()) source.queues_.resize(index + 1);
    Source::Queue& queue = source.queues_[index];
    PushDelivery(queue.events, delivery, payload);
    queue.last.RaiseTo(delivery.tag);
    source.bytes_ += QueuedSize(delivery);
    bytes_ += QueuedSize(delivery);
    filled_[source.rank_ / 64] |= BitOf(source.rank_);
    source.first_.LowerTo(delivery.tag);
    earliest_.LowerTo(delivery.tag);
  }

  // The tag of the first event, or Forever().
  Tag Earliest() const { return earliest_; }

  // Removes and visits the events up to and including `tag`. `visit` must not push.
  void Drain(Tag tag, Visitor visit);

  // Visits every event, sender by sender, each one's in the order in which they would leave.
  void ForEach(Visitor visit) const;

  size_t bytes() const { return bytes_; }

 private:
  // One for each channel's messages, and one for the events of no class: those may come before the
  // older messages that bring a joiner up to date.
  static size_t QueueOf(const Delivery& delivery) {
    return IsMessage(delivery.kind) || delivery.kind == Kind::kMissed ? delivery.channel + 1 : 0;
  }
  static uint64_t BitOf(size_t rank) { return uint64_t{1} << rank % 64; }
  void Rank();
  void DrainAt(Source& source, Tag tag, Visitor visit);

  std::vector<std::unique_ptr<Source>> sources_;  // By name, and older incarnations first.
  std::vector<uint64_t> filled_;                  // A bit for each source that has events, by rank.
  Tag earliest_ = Tag::Forever();
  size_t bytes_ = 0;
  int closed_ = 0;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_INBOX_H_
