// The models that the simulated federates run. They use nothing of the engine.

#ifndef LRD_TESTS_SIM_MODEL_H_
#define LRD_TESTS_SIM_MODEL_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/tag.h"
#include "tests/sim/random.h"
#include "tests/sim/scenario.h"

namespace lrd::sim {

using model::Tag;

// Something that a model does, or is told.
struct Event {
  enum class Kind {
    kInteraction,
    kDiscover,
    kUpdate,
    kRemove,
    // Only told.
    kGrant,
    kGoodbye,
    kLost,
    kMissed,
    // Only done.
    kSubscribe,
    kUnsubscribe,
    kSetLookahead,
  };

  bool IsMessage() const { return kind <= Kind::kRemove; }
  std::string ToString() const;
  friend bool operator==(const Event&, const Event&) = default;

  Kind kind = Kind::kGrant;
  bool timestamped = true;
  Tag tag;
  std::string sender;
  int class_id = 0;
  int object = 0;  // Its sender's number for it.
  int value = 0;   // Counts its sender's messages. Zero in a removal.
};

// What a model does after a grant.
struct Turn {
  struct Action {
    Event event;  // With the tag at which, by the rules of time, it must land.
    std::optional<Duration> at;
    int size = 0;
  };

  std::vector<Action> actions;
  std::optional<Tag> limit;  // None to resign.
  bool next_event = false;
};

// Acts at random, but as a function of its seed and of every timestamped event that it has been
// given, so that one event out of place changes the whole run.
class Model {
 public:
  Model(const Role& role, uint64_t seed);

  // What it does before the start. These land at the start, whatever their tag says.
  Turn Begin();
  void OnEvent(const Event& event);
  Turn OnGrant(Tag tag);

  // When its goodbye lands, if it resigns now.
  Tag last_tag() const { return std::max(earliest_, latest_); }

 private:
  struct Object {
    int class_id = 0;
    Tag last;
  };

  void Act(Turn& turn);
  Turn::Action Message(Event::Kind kind, int class_id, int object, bool may_delay);
  void Request(Tag now, Turn& turn);

  Role role_;
  Random random_;
  Tag earliest_;  // For a send.
  Tag latest_;    // Of those sent.
  int sent_ = 0;
  int last_object_ = 0;
  std::map<int, Object> objects_;
};

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_MODEL_H_
