#ifndef LRD_FEDERATES_SDK_CONDUCTOR_H_
#define LRD_FEDERATES_SDK_CONDUCTOR_H_

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "federates/sdk/checkpointer.h"
#include "federates/sdk/dispatcher.h"
#include "federates/sdk/journal.h"
#include "federates/sdk/session.h"
#include "lrd/options.h"
#include "model/tag.h"

namespace lrd::sdk {

// Carries out the model's blocking calls: starts the run, turns steps into requests, waits for the
// engine, runs callbacks in between, and logs a wait that grows long.
//
// A call that ends early, by a timeout or an exception from a callback, leaves its work under way,
// and the same call resumes it. Only for the model's thread.
class Conductor {
 public:
  struct Goal {
    enum class Kind { kStep, kAdvance, kNextEvent, kIterate };
    Kind kind = Kind::kStep;
    Time time{0};  // For kAdvance and kNextEvent.

    friend bool operator==(const Goal&, const Goal&) = default;
  };

  Conductor(const Options& options, Session* session, Dispatcher* dispatcher,
            Checkpointer* checkpointer, Journal* journal);

  absl::Status SetStep(StepSize step);
  absl::Status SetLookahead(Time lookahead);
  // Unless the caller `waits` for it at once, nothing is granted before the next blocking call.
  absl::Status Request(const Goal& goal, bool waits = false);
  // The result is that of the Federate call.
  absl::StatusOr<bool> Advance(const Goal& goal, Time timeout);
  absl::Status Start(Time timeout);
  absl::StatusOr<size_t> Poll(Time wait);
  absl::Status Synchronize(const std::string& label, Time timeout);
  absl::StatusOr<bool> SleepUntil(Time time, Time timeout);
  // `outcome` is called once the last callback has run.
  absl::Status Resign(absl::FunctionRef<v1::Outcome()> outcome, Time timeout);

  // With the lock held: whether PrepareToSend() has nothing to do.
  bool IsReadyToSend() const {
    return engine_.failure().ok() && stage_ < Stage::kResigning && !engine_.IsBacklogged();
  }
  // With the lock held: fails unless the federate may send, and waits until there is room.
  absl::Status PrepareToSend(Driver::Lock& lock, Time timeout) {
    return IsReadyToSend() ? absl::OkStatus() : WaitForRoom(lock, timeout);
  }
  // With the lock held.
  absl::Status CheckUsable() const;
  Time SimulationTime();

  // Whether Resign() would do more than repeat a wait that the model has given up on.
  bool can_resign() const { return stage_ == Stage::kDeclaring || stage_ == Stage::kRunning; }
  bool has_left() const { return stage_ == Stage::kLeft; }
  bool advancing() const { return goal_.has_value(); }
  bool finished() const { return finished_; }
  model::Tag now() const { return now_; }
  Time next_step() const;
  Time until() const { return until_; }
  void Log(const std::string& line) const { log_(line); }

 private:
  enum class Stage { kDeclaring, kStarting, kRunning, kResigning, kLeaving, kLeft };
  // A wait, which may span many calls, and how often it has been logged.
  struct Stall {
    std::optional<Instant> since;
    int warnings = 0;
  };
  // A blocking call's deadline. The clock is read only if it has to wait.
  struct Patience {
    Time timeout;
    Stall* stall = nullptr;  // Null if nothing is awaited.
    bool explains = true;    // Whether a timeout needs a message.
    std::optional<Instant> began;
  };

  // Runs callbacks and moves the goal along until `done`, which is tested with the lock held.
  absl::Status Run(absl::FunctionRef<bool()> done, Patience& patience);
  absl::Status Wait(Driver::Lock& lock, absl::FunctionRef<bool()> done, Patience& patience);
  absl::Status AwaitStart(Patience& patience);
  absl::Status WaitForRoom(Driver::Lock& lock, Time timeout);
  absl::Status CheckMayBlock() const;
  bool IsGranted() const {
    return requested_ && engine_.time().started() && !engine_.time().pending();
  }
  int64_t NextStep() const;
  void Submit();
  void Complete();
  void MissTheRun();
  Instant NextWarning(const Stall& stall) const;
  void WarnIfDue(Driver::Lock& lock, Stall& stall, Instant now);
  bool IsInterrupted(Driver::Lock& lock);
  absl::Status TimedOut(const Patience& patience) const;
  std::string Describe(Duration waited) const;

  Session& session_;
  Driver& driver_;
  core::Engine& engine_;
  Dispatcher& dispatcher_;
  Checkpointer& checkpointer_;
  Journal& journal_;
  model::StepGrid grid_;
  bool lookahead_is_a_step_;
  const Time until_;
  const Duration warn_after_;
  std::function<void(const std::string&)> log_;
  const std::function<bool()> interrupted_;
  Instant next_check_;
  Stall stall_;  // Of the start, advance, sync point or resignation that is under way.

  Stage stage_ = Stage::kDeclaring;
  model::Tag now_;
  std::optional<int64_t> step_;  // The number of the last step asked for.
  bool stepped_ = false;         // It has been given a step, perhaps before it was restored.
  bool finished_ = false;
  Time simulation_time_{0};
  bool over_ = false;  // It was admitted after the end.

  std::optional<Goal> goal_;
  model::Tag limit_;
  bool past_end_ = false;     // The goal lies beyond the limit that was asked for.
  bool requested_ = false;    // The engine has the goal, or the start.
  bool grant_taken_ = false;  // Its deliveries are with the dispatcher.
  bool result_ = false;

  std::map<std::string, uint32_t> sync_counts_;
  std::optional<std::string> sync_label_;  // Of a Synchronize() that is under way.
  bool sync_reported_ = false;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_CONDUCTOR_H_
