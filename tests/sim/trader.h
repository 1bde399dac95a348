// A second model in each federate, with a class of its own. Its objects lie on a line, on which
// subscribers watch moving stretches; and they are offered, lent and given away.

#ifndef LRD_TESTS_SIM_TRADER_H_
#define LRD_TESTS_SIM_TRADER_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "federates/sdk/core/engine.h"
#include "tests/sim/random.h"
#include "tests/sim/scenario.h"

namespace lrd::sim {

using model::Tag;

// A stretch of the line. By default, all of it.
struct Stretch {
  bool Overlaps(const Stretch& other) const { return lower <= other.upper && other.lower <= upper; }
  friend bool operator==(const Stretch&, const Stretch&) = default;

  int lower = -1000;
  int upper = 1000;
};

// Something that a trader does, or is told.
struct Deed {
  enum class Kind {
    kInteraction,
    kDiscover,
    kUpdate,
    kRemove,
    kLeave,
    kMove,    // Only done: of its subscription's region.
    kTurn,    // A grant. `tag` is the earliest that it can send at after it.
    kGained,  // These two are of the attributes in `values`.
    kGaveUp,
  };

  std::string ToString() const;
  friend bool operator==(const Deed&, const Deed&) = default;

  Kind kind = Kind::kTurn;
  bool told = false;
  Tag tag;   // Where it lands.
  Tag turn;  // The grant at which it was done.
  std::string other;
  uint64_t object = 0;
  // Each tells when its update lands, so that a later one is never less.
  std::map<std::string, int64_t> values;
  std::optional<Stretch> place;
  Duration lookahead{0};  // For a turn, as is this:
  bool next_event = false;
  bool abrupt = false;  // The attributes changed hands because of a departure or a removal.
};

// Acts at random, as a function of its seed and of what it has been told. A copy is its saved
// state.
class Trader {
 public:
  Trader(const Role& role, Scenario::Trade trade, uint64_t seed);

  void SetUp(core::Engine& engine);
  // Returns false if the delivery is for the other model too.
  bool OnDelivery(core::Engine& engine, const core::Delivery& delivery, std::string_view payload);
  void OnGrant(core::Engine& engine, Tag tag);
  void EndTurn(const core::Engine& engine, bool next_event);

  std::vector<Deed> deeds;
  std::vector<std::string> complaints;

 private:
  void Act(core::Engine& engine);
  void Send(core::Engine& engine, Deed::Kind kind, uint64_t object);
  void Deal(core::Engine& engine, uint64_t object);
  void OnNotice(core::Engine& engine, const core::Ownership::Notice& notice,
                const core::Delivery& cause);
  void Note(Deed::Kind kind, uint64_t object, const Attributes& attributes, Tag tag);
  Attributes Owned(core::Engine& engine, uint64_t object) const;
  Stretch RandomStretch(int longest);
  void Expect(const absl::Status& status);

  std::string name_;
  bool observer_;
  bool deals_;
  Random random_;
  std::optional<Stretch> watched_;
  uint32_t class_id_ = 0;
  uint32_t subscription_ = 0;
  Tag turn_;
  int actions_left_ = 40;
  std::set<uint64_t> known_;
  std::map<uint64_t, Tag> owned_;  // With the tag of its latest event.
};

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_TRADER_H_
