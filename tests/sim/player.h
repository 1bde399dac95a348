#ifndef LRD_TESTS_SIM_PLAYER_H_
#define LRD_TESTS_SIM_PLAYER_H_

#include <map>
#include <optional>

#include "federates/sdk/core/engine.h"
#include "tests/sim/model.h"
#include "tests/sim/record.h"

namespace lrd::sim {

// Runs a model on an engine, as a federate's own thread does, and records what it does and is told.
class Player {
 public:
  // Declares the role's classes, and does what the model does before the start.
  // With a part of a checkpoint, it goes on from that.
  Player(core::Engine* engine, const Scenario& scenario, const Part* saved, Life* life,
         Record* record);

  void Start(Duration time, Instant now);
  // Goes as far as it can without waiting. Returns whether it did anything. After a grant it
  // computes for up to the role's time, as `random` chooses.
  bool Play(Instant now, Random& random);

  // Completes the record.
  void Finish();

  // What it stored in the last round of saving.
  const std::shared_ptr<const Part>& stored() const { return stored_; }
  Instant busy_until() const { return busy_until_; }
  // Whether it is waiting in a call to the engine.
  bool is_blocked(Instant now) const { return now >= busy_until_ && life_.drained == kNever; }

 private:
  void Do(const Turn::Action& action, Instant now);
  bool Wait(Instant now, Random& random);
  void Request();
  void TakeDeliveries();
  void Subscribe(int class_id);

  core::Engine& engine_;
  Life& life_;
  Record& record_;
  Mind mind_;
  bool in_turn_ = false;  // From a grant to the next request.
  bool resuming_;
  size_t next_action_ = 0;
  Instant busy_until_;

  std::map<int, uint32_t> published_;  // By class.
  std::shared_ptr<const Part> stored_;
};

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_PLAYER_H_
