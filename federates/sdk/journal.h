#ifndef LRD_FEDERATES_SDK_JOURNAL_H_
#define LRD_FEDERATES_SDK_JOURNAL_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "federates/sdk/call.h"
#include "federates/sdk/dispatcher.h"
#include "federates/sdk/session.h"
#include "lrd/ownership.h"
#include "lrd/values.h"

namespace lrd::sdk {

// In a recorded run, tells the recorder of each call that the model has made. The calls go by the
// same reliable streams as messages do, so a recorder that falls behind slows the sender. In any
// other run it does nothing. Needs the driver's lock.
class Journal {
 public:
  // `simulation_time` is asked only in a federate that has no time of its own.
  Journal(Session* session, const Dispatcher* dispatcher, std::function<Time()> simulation_time);

  bool is_on() const { return class_id_ != 0; }

  // Each of these follows the call's success, and fills in its time.
  void Add(const Call& call, Fields fields = {}) {
    if (is_on()) Write(call, fields);
  }
  // The message that the outbox has just taken.
  void AddMessage(Call::Kind kind, uint32_t class_id, ObjectId object, Fields fields,
                  std::string_view name = {}) {
    if (is_on()) [[unlikely]] {
      WriteMessage(kind, class_id, object, fields, name);
    }
  }
  void AddOwnership(Call::Kind kind, ObjectId object, const Attributes& attributes,
                    std::string_view to);
  void AddLookahead();
  // Written only if the model makes a call before the grant, since that lands after `limit`.
  void NoteRequest(Time limit, bool next_event) {
    if (is_on()) [[unlikely]] {
      request_ = {.kind = next_event ? Call::Kind::kRequestEvent : Call::Kind::kRequestAdvance,
                  .object = static_cast<uint64_t>(limit.count())};
    }
  }
  void AddGrant(model::Tag tag, bool next_event) {
    if (is_on()) [[unlikely]] {
      WriteGrant(tag, next_event);
    }
  }
  void AddResignation();

 private:
  void WriteMessage(Call::Kind kind, uint32_t class_id, ObjectId object, Fields fields,
                    std::string_view name);
  void WriteGrant(model::Tag tag, bool next_event);
  void Write(Call call, Fields fields);
  std::optional<Duration> ReadClock() const;
  void Release(model::Tag earliest);

  Driver& driver_;
  core::Engine& engine_;
  const Dispatcher& dispatcher_;
  const std::function<Time()> simulation_time_;
  uint32_t class_id_ = 0;

  bool started_ = false;
  std::optional<Call> request_;
  model::Tag now_;
  uint64_t dispatched_at_grant_ = 0;
  // From the first call whose tag is not known until the next grant.
  std::vector<std::string> held_;
  std::string scratch_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_JOURNAL_H_
