#include "federates/sdk/core/inbox.h"

#include <algorithm>
#include <tuple>

namespace lrd::core {

Inbox::Source* Inbox::Open(const std::string* name) {
  const auto place = std::ranges::upper_bound(
      sources_, *name, {}, [](const auto& source) -> const std::string& { return *source->name_; });
  Source* source = sources_.insert(place, std::make_unique<Source>())->get();
  source->name_ = name;
  return source;
}

void Inbox::Close(Source* source) {
  if (source->bytes_ == 0) {
    std::erase_if(sources_, [source](const auto& other) { return other.get() == source; });
  } else {
    source->closed_ = true;
    ++closed_;
  }
}

void Inbox::Push(Source& source, const Delivery& delivery, std::string_view payload) {
  const size_t index = QueueOf(delivery);
  if (index >= source.queues_.size()) source.queues_.resize(index + 1);
  Source::Queue& queue = source.queues_[index];
  PushDelivery(queue.events, delivery, payload);
  queue.last = delivery.tag;
  source.bytes_ += QueuedSize(delivery);
  bytes_ += QueuedSize(delivery);
  source.first_ = std::min(source.first_, delivery.tag);
  earliest_ = std::min(earliest_, delivery.tag);
}

void Inbox::Drain(Tag tag, Visitor visit) {
  while (bytes_ > 0 && earliest_ <= tag) {
    const Tag current = std::exchange(earliest_, Tag::Forever());
    for (const auto& source : sources_) {
      if (source->first_ == current) DrainAt(*source, current, visit);
      earliest_ = std::min(earliest_, source->first_);
    }
  }
  if (closed_ > 0) {
    closed_ -= std::erase_if(sources_, [](const auto& s) { return s->closed_ && s->bytes_ == 0; });
  }
}

void Inbox::DrainAt(Source& source, Tag tag, Visitor visit) {
  for (;;) {
    Source::Queue* best = nullptr;
    Delivery first;
    for (Source::Queue& queue : source.queues_) {
      if (queue.events.empty()) continue;
      Delivery head;
      PeekDelivery(queue.events.view(), head);
      if (best == nullptr || std::tie(head.tag, head.count) < std::tie(first.tag, first.count)) {
        best = &queue;
        first = head;
      }
    }
    source.first_ = best == nullptr ? Tag::Forever() : first.tag;
    if (best == nullptr || first.tag != tag) return;
    visit(first, best->events.view().substr(sizeof first, first.size));
    best->events.PopFront(QueuedSize(first));
    source.bytes_ -= QueuedSize(first);
    bytes_ -= QueuedSize(first);
  }
}

}  // namespace lrd::core
