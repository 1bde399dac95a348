// One thing that a federate of a recorded run has done, as it travels to the recorder.

#ifndef LRD_FEDERATES_SDK_CALL_H_
#define LRD_FEDERATES_SDK_CALL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/tag.h"
#include "net/time.h"

namespace lrd::sdk {

// Calls are interactions of this class, which needs no object model.
inline constexpr std::string_view kCallClass = "lrd:calls";

// Recordings store these numbers, so they never change. docs/recordings.md lists them.
struct Call {
  enum class Kind : uint8_t {
    // Events: what other federates can notice. The first four are those of Message::Kind.
    kInteraction,
    kDiscover,
    kUpdate,
    kRemove,
    kOffer,
    kAcquire,
    kTransfer,
    kRequestValues,
    kMoveRegion,
    kResign,
    kLost,
    // The rest, which only a stand-in needs.
    kJoin = 16,
    kPublish,
    kSubscribe,
    kUnsubscribe,
    kOnDeparture,
    kOnOwnership,
    kSetLookahead,
    kSynchronize,
    kAdvanced,
    kReachedEvent,
    // An advance that was still under way when the model made its next call.
    kRequestAdvance,
    kRequestEvent,
  };
  enum Flag : uint8_t {
    kNone = 0,
    kTimestamped = 1,  // Also of a published class, and of a federate that joins as regulating.
    kConstrained = 2,
    kOnMessage = 4,  // The callbacks of a subscription.
    kOnRemove = 8,
  };

  Kind kind = Kind::kInteraction;
  uint8_t flags = 0;
  // Where it lands, if it is timestamped. Otherwise the federate's own time.
  model::Tag tag;
  std::optional<Duration> clock;  // The compounded clock, once the federate has one.
  // Which of the callbacks since the last grant made the call, from 1; or 0 if none did.
  uint64_t callback = 0;
  // An object's id; or for kJoin the incarnation, and for kSetLookahead and the requests,
  // nanoseconds.
  uint64_t object = 0;
  std::string_view class_name;
  // Of the object that is registered, of the taker in a transfer, or of the sync point.
  std::string_view name;
  // Encoded. Ownership calls have one with no value for each attribute.
  std::string_view fields;
};

// All but the fields, which follow.
void AppendHead(const Call& call, std::string& out);
// The result points into `bytes`.
std::optional<Call> ParseCall(std::string_view bytes);

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_CALL_H_
