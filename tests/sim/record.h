// What happened in a simulated run, for the checkers to judge.

#ifndef LRD_TESTS_SIM_RECORD_H_
#define LRD_TESTS_SIM_RECORD_H_

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "proto/saved.pb.h"
#include "proto/task_group.pb.h"
#include "proto/time.pb.h"
#include "tests/sim/model.h"
#include "tests/sim/scenario.h"
#include "tests/sim/trader.h"

namespace lrd::sim {

// Of one process.
struct Life {
  struct Sent {
    Event event;
    Instant when;
  };
  struct Told {
    Event event;
    uint32_t from = 0;    // The member.
    Tag complete_before;  // For a loss.
  };

  struct PacedGrant {
    Tag tag;
    Instant when;
    v1::Pace pace;  // The service's at that instant, which the member need not have heard.
  };

  const Role* role = nullptr;
  uint32_t member = 0;
  std::vector<Sent> sent;
  std::vector<Told> told;  // Each grant follows the events that it delivers.

  std::vector<Deed> deeds;
  std::vector<PacedGrant> paced_grants;

  Tag start = Tag::Forever();
  Tag granted = Tag::BeforeStart();
  Instant started = kNever;
  Instant last_grant;
  Instant resigned = kNever;
  Instant drained = kNever;
  Instant evicted = kNever;
  absl::Status failure;
  size_t most_bytes_held = 0;
  std::set<uint32_t> survived;  // The members whose loss was settled before it resigned.
};

// All that a process has of its own, apart from its engine.
struct Mind {
  Model model;
  std::optional<Trader> trader;
  Turn turn;                            // The last; after a save, only its request is left to do.
  std::map<uint32_t, int> subscribed;   // To class.
  std::map<int, uint64_t> own_objects;  // By number.
  std::map<uint64_t, int> known_objects;
};

struct Part {
  v1::SavedEngine engine;
  Mind mind;
  std::vector<Life::Told> told;
};
using Checkpoint = std::map<std::string, std::shared_ptr<const Part>>;  // By name.

struct Record {
  std::deque<Life> lives;
  v1::Group group;
  std::map<uint64_t, Checkpoint> checkpoints;  // By round.
  std::set<std::string> save_errors;
  Duration wall_time{0};
  uint64_t datagrams = 0;
  // Faults that were plain to see when they happened.
  std::vector<std::string> complaints;
};

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_RECORD_H_
