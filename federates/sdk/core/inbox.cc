#include "federates/sdk/core/inbox.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace lrd::core {
Inbox::Source* Inbox::Open(const std::string* name) {
  const auto place = std::ranges::upper_bound(
      sources_, *name, {}, [](const auto& source) -> const std::string& { return *source->name_; });
  Source* source = sources_.insert(place, std::make_unique<Source>())->get();
  source->name_ = name;
  Rank();
  return source;
}

void Inbox::Rank() {
  filled_.assign(sources_.size() / 64 + 1, 0);
  for (size_t rank = 0; rank < sources_.size(); ++rank) {
    sources_[rank]->rank_ = rank;
    if (sources_[rank]->bytes_ > 0) filled_[rank / 64] |= BitOf(rank);
  }
}

void Inbox::Close(Source* source) {
  if (source->bytes_ == 0) {
    std::erase_if(sources_, [source](const auto& other) { return other.get() == source; });
    Rank();
  } else {
    source->closed_ = true;
    ++closed_;
  }
}

void Inbox::Drain(Tag tag, Visitor visit) {
  while (bytes_ > 0 && earliest_ <= tag) {
    const Tag current = std::exchange(earliest_, Tag::Forever());
    for (size_t word = 0; word < filled_.size(); ++word) {
      for (uint64_t bits = filled_[word]; bits != 0; bits &= bits - 1) {
        Source& source = *sources_[64 * word + std::countr_zero(bits)];
        if (source.first_ == current) DrainAt(source, current, visit);
        if (source.bytes_ == 0) filled_[word] &= ~BitOf(source.rank_);
        earliest_ = std::min(earliest_, source.first_);
      }
    }
  }
  if (closed_ > 0) {
    closed_ -= std::erase_if(sources_, [](const auto& s) { return s->closed_ && s->bytes_ == 0; });
    Rank();
  }
}

void Inbox::ForEach(Visitor visit) const {
  for (const auto& source : sources_) {
    std::vector<const Delivery*> events;
    for (const Source::Queue& queue : source->queues_) {
      size_t next = 0;
      VisitDeliveries(queue.events, next,
                      [&](const Delivery& event, std::string_view) { events.push_back(&event); });
    }
    std::ranges::stable_sort(events, {},
                             [](const Delivery* e) { return std::tie(e->tag, e->count); });
    for (const Delivery* event : events) visit(*event, PayloadOf(*event));
  }
}

void Inbox::DrainAt(Source& source, Tag tag, Visitor visit) {
  for (;;) {
    Source::Queue* best = nullptr;
    const Delivery* first = nullptr;
    for (Source::Queue& queue : source.queues_) {
      if (queue.events.empty()) continue;
      const Delivery& head = FirstDelivery(queue.events.view());
      if (first == nullptr || std::tie(head.tag, head.count) < std::tie(first->tag, first->count)) {
        best = &queue;
        first = &head;
      }
    }
    source.first_ = first == nullptr ? Tag::Forever() : first->tag;
    if (first == nullptr || first->tag != tag) return;
    visit(*first, PayloadOf(*first));
    const size_t size = QueuedSize(*first);
    best->events.PopFront(size);
    source.bytes_ -= size;
    bytes_ -= size;
  }
}

}  // namespace lrd::core
