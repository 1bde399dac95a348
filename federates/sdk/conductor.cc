#include "federates/sdk/conductor.h"

#include <algorithm>
#include <cstdio>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd::sdk {

using Blocked = core::FlowControl::Blocked;
using Kind = Conductor::Goal::Kind;
using model::Tag;

constexpr Duration kCheckInterval = std::chrono::milliseconds(100);

Conductor::Conductor(const Options& options, Session* session, Dispatcher* dispatcher,
                     Checkpointer* checkpointer, Journal* journal)
    : session_(*session),
      driver_(session->driver()),
      engine_(driver_.engine()),
      dispatcher_(*dispatcher),
      checkpointer_(*checkpointer),
      journal_(*journal),
      grid_{options.step.length, options.step.parts},
      lookahead_is_a_step_(!options.lookahead),
      until_(session->assignment().settings().has_until_ns()
                 ? Time(session->assignment().settings().until_ns())
                 : kForever),
      warn_after_(std::max<Duration>(options.warn_after, std::chrono::milliseconds(1))),
      log_(options.log),
      interrupted_(options.interrupted) {
  if (!log_)
    log_ = [](const std::string& line) { std::fprintf(stderr, "lrd: %s\n", line.c_str()); };
  if (session->saved()) {
    now_ = core::FromProto(session->saved()->now());
    stepped_ = session->saved()->stepped();
  }
}

absl::Status Conductor::CheckUsable() const {
  if (stage_ >= Stage::kResigning)
    return absl::FailedPreconditionError("this federate has resigned");
  return engine_.failure();
}

absl::Status Conductor::CheckMayBlock() const {
  if (!dispatcher_.is_dispatching()) return absl::OkStatus();
  return absl::FailedPreconditionError("a callback cannot advance, poll, synchronize or resign");
}

absl::Status Conductor::SetStep(StepSize step) {
  if (step.length == grid_.length && step.parts == grid_.parts) return absl::OkStatus();
  if (stage_ != Stage::kDeclaring)
    return absl::FailedPreconditionError(
        "the step cannot be set or changed after the start, which the first wait brings about; "
        "give it to the constructor");
  const Driver::Lock lock = driver_.Acquire();
  LRD_RETURN_IF_ERROR(session_.SetStep(step));
  if (lookahead_is_a_step_) {
    LRD_RETURN_IF_ERROR(engine_.SetLookahead(step.length / step.parts));
    journal_.AddLookahead();
  }
  grid_ = {step.length, step.parts};
  return absl::OkStatus();
}

absl::Status Conductor::SetLookahead(Time lookahead) {
  const Driver::Lock lock = driver_.Acquire();
  LRD_RETURN_IF_ERROR(CheckUsable());
  LRD_RETURN_IF_ERROR(engine_.SetLookahead(lookahead));
  journal_.AddLookahead();
  lookahead_is_a_step_ = false;
  return absl::OkStatus();
}

absl::Status Conductor::Request(const Goal& goal, bool waits) {
  LRD_RETURN_IF_ERROR(CheckMayBlock());
  if (goal_) {
    if (*goal_ == goal) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "another advance is still under way; repeat that call, or poll until it is done");
  }
  if (goal.kind == Kind::kStep && grid_.length == Time(0)) {
    return absl::FailedPreconditionError(
        "stepping needs a step size of at least a nanosecond; give one to the constructor");
  }
  if ((goal.kind == Kind::kAdvance || goal.kind == Kind::kNextEvent) && goal.time < now_.time) {
    return absl::InvalidArgumentError(absl::StrCat("cannot go back to ",
                                                   model::FormatTime(goal.time), " from ",
                                                   model::FormatTime(now_.time)));
  }
  const Driver::Lock lock = driver_.Acquire();
  LRD_RETURN_IF_ERROR(CheckUsable());
  goal_ = goal;
  stall_ = {};
  engine_.set_deferring(!waits && stage_ == Stage::kRunning);
  Submit();
  return absl::OkStatus();
}

absl::StatusOr<bool> Conductor::Advance(const Goal& goal, Time timeout) {
  LRD_RETURN_IF_ERROR(Request(goal, /*waits=*/true));
  Patience patience{timeout, &stall_};
  LRD_RETURN_IF_ERROR(Run([&] { return !goal_; }, patience));
  return result_;
}

int64_t Conductor::NextStep() const {
  if (!step_) return grid_.FirstAtOrAfter(now_.time + Time(stepped_ ? 1 : 0));
  // Other calls may have moved us on.
  const bool passed = grid_.TimeOf(*step_ + 1) <= now_.time && !now_.IsForever();
  return passed ? grid_.FirstAtOrAfter(now_.time + Time(1)) : *step_ + 1;
}

Time Conductor::next_step() const {
  if (grid_.length == Time(0)) return now_.time;
  const bool under_way = goal_ && goal_->kind == Kind::kStep && stage_ >= Stage::kRunning && step_;
  return grid_.TimeOf(under_way ? *step_ : NextStep());
}

void Conductor::Submit() {
  if (stage_ == Stage::kDeclaring) {
    stage_ = Stage::kStarting;
    requested_ = true;
    engine_.Fail(checkpointer_.EndSetUp());
    if (engine_.failure().ok()) session_.Join();
  }
  if (!goal_ || requested_) return;
  // With no end set, nothing else would stop a federate that only follows the others.
  if (over_ || (until_ == kForever && !engine_.parts().config.regulating && step_ &&
                session_.RegulatorsHaveGone() && engine_.parts().inbox.bytes() == 0)) {
    result_ = false;
    finished_ = true;
    goal_.reset();
    return;
  }

  Time wanted = goal_->kind == Kind::kIterate ? now_.time : goal_->time;
  if (goal_->kind == Kind::kStep) {
    step_ = NextStep();
    wanted = grid_.TimeOf(*step_);
  }
  past_end_ = wanted > until_ || wanted == kForever;
  const bool next_event = goal_->kind >= Kind::kNextEvent;
  limit_ = Tag{std::min(wanted, until_)};
  if (next_event && limit_.time == now_.time && !now_.IsForever()) {
    limit_.microstep = Tag::kLastMicrostep;
  }
  if (limit_ <= now_) {
    Complete();
    return;
  }
  // What a change of subscription has caused comes before the grant, however soon that is.
  if (engine_.has_deliveries() && dispatcher_.batch().empty()) [[unlikely]] {
    engine_.TakeDeliveries(dispatcher_.batch());
    engine_.set_deferring(true);
  }
  driver_.ReadClock();
  engine_.saver().set_idle(false);
  engine_.Request(limit_, next_event);
  journal_.NoteRequest(limit_.time, next_event);
  requested_ = true;
  driver_.OnRequest();
}

void Conductor::MissTheRun() {
  // Its results would pass for those of a whole run.
  if (engine_.parts().config.incarnation > 1 && !engine_.parts().config.observer) {
    engine_.Fail(absl::AbortedError("the run had ended before it could start again"));
  }
  dispatcher_.batch().Clear();
  now_ = {until_, Tag::kLastMicrostep};
  over_ = true;
}

void Conductor::Complete() {
  const bool reached = now_ >= limit_;
  result_ = goal_->kind == Kind::kIterate ? !reached : !(reached && past_end_);
  finished_ |= reached && past_end_;
  stepped_ |= goal_->kind == Kind::kStep;
  goal_.reset();
}

absl::Status Conductor::Run(absl::FunctionRef<bool()> done, Patience& patience) {
  for (;;) {
    const uint64_t dispatched = dispatcher_.dispatched();
    dispatcher_.Dispatch(now_.time);
    Driver::Lock lock = driver_.Acquire();
    if (std::exchange(grant_taken_, false)) {
      requested_ = false;
      if (stage_ == Stage::kStarting) {
        stage_ = Stage::kRunning;
      } else if (goal_) {
        Complete();
      }
    }
    Submit();
    if (!dispatcher_.batch().empty()) continue;
    if (engine_.is_deferring()) [[unlikely]] {
      engine_.set_deferring(false);
      driver_.Update();
    }
    if (checkpointer_.has_work()) [[unlikely]] {
      checkpointer_.Attend(lock, now_, stepped_);
    }
    if (done()) return engine_.failure();
    if (dispatcher_.dispatched() != dispatched) {
      driver_.Update();  // The callbacks may have sent what others are waiting for.
      // A steady stream of them never lets the wait below look at the time.
      if (!patience.began) patience.began = Now();
      if (!IsGranted()) {
        const Instant now = Now();
        if (now > After(*patience.began, patience.timeout)) return TimedOut(patience);
        if (driver_.TakeCancel() || (interrupted_ && now >= next_check_ && IsInterrupted(lock)))
          return absl::CancelledError("the call was cancelled");
        if (patience.stall != nullptr) WarnIfDue(lock, *patience.stall, now);
      }
    }
    if (!goal_ && stage_ == Stage::kRunning) engine_.saver().set_idle(true);
    LRD_RETURN_IF_ERROR(Wait(
        lock,
        [&] {
          return IsGranted() || checkpointer_.has_work() || engine_.has_deliveries() ||
                 engine_.pacer().slip_owed() || done();
        },
        patience));
    grant_taken_ = IsGranted();
    if (grant_taken_ && (stage_ != Stage::kStarting || !session_.saved()))
      now_ = engine_.time().granted();
    if (grant_taken_) journal_.AddGrant(now_, goal_ && goal_->kind >= Kind::kNextEvent);
    if (engine_.pacer().TakeSlip()) session_.Slip();
    engine_.TakeDeliveries(dispatcher_.batch());
    if (grant_taken_ && stage_ == Stage::kStarting && (now_.time > until_ || now_.IsForever()))
      MissTheRun();
    if (engine_.is_throttling()) driver_.Update();
  }
}

absl::Status Conductor::Wait(Driver::Lock& lock, absl::FunctionRef<bool()> done,
                             Patience& patience) {
  if (!patience.began) {
    if (engine_.failure().ok() && done()) return absl::OkStatus();
    patience.began = Now();
  }
  const Instant deadline = After(*patience.began, std::max(patience.timeout, Time(0)));
  if (patience.stall != nullptr && !patience.stall->since) patience.stall->since = patience.began;
  for (;;) {
    const Instant warning = patience.stall != nullptr ? NextWarning(*patience.stall) : kNever;
    const Instant check =
        interrupted_ ? std::max(next_check_, *patience.began + kCheckInterval) : kNever;
    absl::Status status = driver_.Wait(lock, done, std::min({deadline, warning, check}));
    if (!absl::IsDeadlineExceeded(status)) return status;
    if (check < std::min(deadline, warning)) {
      if (IsInterrupted(lock)) return absl::CancelledError("the call was cancelled");
      continue;
    }
    if (deadline <= warning || patience.stall == nullptr) return TimedOut(patience);
    WarnIfDue(lock, *patience.stall, Now());
  }
}

Instant Conductor::NextWarning(const Stall& stall) const {
  return stall.since ? After(*stall.since, warn_after_ * (int64_t{1} << stall.warnings)) : kNever;
}

void Conductor::WarnIfDue(Driver::Lock& lock, Stall& stall, Instant now) {
  if (!stall.since) stall.since = now;
  const Instant due = NextWarning(stall);
  if (now < due) return;
  // A round figure, which is still true of a process that was stopped meanwhile.
  const Duration waited = due - *stall.since + std::chrono::floor<std::chrono::seconds>(now - due);
  // A paced call that waits for nobody is just not yet due.
  if (!session_.Explain().who.empty() || !engine_.pacer().is_active()) {
    const std::string line = Describe(waited);
    lock.unlock();
    Log(line);
    lock.lock();
  }
  while (NextWarning(stall) <= Now()) ++stall.warnings;
}

bool Conductor::IsInterrupted(Driver::Lock& lock) {
  next_check_ = Now() + kCheckInterval;
  lock.unlock();
  const bool interrupted = interrupted_();
  lock.lock();
  return interrupted;
}

absl::Status Conductor::TimedOut(const Patience& patience) const {
  return absl::DeadlineExceededError(
      patience.explains ? Describe(std::max(patience.timeout, Time(0))) : "");
}

std::string Conductor::Describe(Duration waited) const {
  const core::Wait wait = session_.Explain();
  return absl::StrFormat(
      "%s has waited %s at %s%s", engine_.parts().config.name, model::FormatTime(waited),
      now_.ToString(),
      wait.who.empty() ? "" : absl::StrCat(" for ", model::ListNames(wait.who), " ", wait.why));
}

absl::Status Conductor::WaitForRoom(Driver::Lock& lock, Time timeout) {
  LRD_RETURN_IF_ERROR(CheckUsable());
  engine_.set_blocked(Blocked::kSending);
  const absl::Cleanup unblock = [&] { engine_.set_blocked(Blocked::kNo); };
  driver_.Update();
  Stall stall;
  Patience patience{timeout, &stall};
  return Wait(lock, [&] { return !engine_.IsBacklogged(); }, patience);
}

absl::Status Conductor::Start(Time timeout) {
  LRD_RETURN_IF_ERROR(CheckMayBlock());
  Patience patience{timeout, &stall_};
  return AwaitStart(patience);
}

absl::Status Conductor::AwaitStart(Patience& patience) {
  return Run([&] { return stage_ >= Stage::kRunning; }, patience);
}

absl::StatusOr<size_t> Conductor::Poll(Time wait) {
  LRD_RETURN_IF_ERROR(CheckMayBlock());
  {
    const Driver::Lock lock = driver_.Acquire();
    LRD_RETURN_IF_ERROR(CheckUsable());
    if (engine_.has_unsent()) driver_.Update();
  }
  const uint64_t before = dispatcher_.dispatched();
  const bool was_advancing = advancing();
  const bool follows = !engine_.parts().config.regulating;
  const auto is_awaiting = [&] { return goal_ || stage_ < Stage::kRunning; };
  Patience patience{.timeout = wait, .stall = is_awaiting() ? &stall_ : nullptr, .explains = false};
  absl::Status status = Run(
      [&] {
        if (!is_awaiting()) patience.stall = nullptr;
        if (follows && !goal_ && !engine_.has_deliveries() && session_.RegulatorsHaveGone()) {
          return finished_ = true;
        }
        return dispatcher_.dispatched() != before || (was_advancing && !goal_);
      },
      patience);
  if (!status.ok() && !absl::IsDeadlineExceeded(status)) return status;
  // A poll that has callbacks to run does not get as far as waiting.
  if (status.ok() && is_awaiting()) {
    Driver::Lock lock = driver_.Acquire();
    if (!IsGranted()) WarnIfDue(lock, stall_, Now());
  }
  return dispatcher_.dispatched() - before;
}

Time Conductor::SimulationTime() {
  driver_.ReadClock();
  const Tag bound = engine_.time().Bound();
  const Time known = bound.IsForever() ? now_.time : std::max(now_.time, bound.time);
  simulation_time_ =
      std::max(simulation_time_, std::min(engine_.pacer().TimeNow().value_or(known), until_));
  const core::Config& config = engine_.parts().config;
  if (!config.regulating && !config.constrained) session_.set_followed_to(simulation_time_);
  return simulation_time_;
}

absl::StatusOr<bool> Conductor::SleepUntil(Time time, Time timeout) {
  LRD_RETURN_IF_ERROR(CheckMayBlock());
  Patience patience{timeout, &stall_};
  LRD_RETURN_IF_ERROR(AwaitStart(patience));
  Stall stall;
  patience.stall = &stall;
  const Time goal = std::min(time, until_);
  bool reached = false;
  LRD_RETURN_IF_ERROR(Run(
      [&] {
        engine_.set_alarm(goal);
        // With no pace and nobody to follow, there is nothing to wait for.
        const bool unbounded = !engine_.pacer().is_active() && engine_.time().Bound().IsForever();
        if (unbounded && !session_.RegulatorsHaveGone())
          simulation_time_ = std::max(simulation_time_, goal);
        reached = SimulationTime() >= goal;
        return !engine_.has_deliveries() && (reached || session_.RegulatorsHaveGone());
      },
      patience));
  finished_ |= !reached || time > until_;
  return reached && time <= until_;
}

absl::Status Conductor::Synchronize(const std::string& label, Time timeout) {
  LRD_RETURN_IF_ERROR(CheckMayBlock());
  if (label.empty() || label.size() > core::kMaxNameSize || model::AsUtf8(label) != label) {
    return absl::InvalidArgumentError("a label must have 1 to 255 bytes of UTF-8");
  }
  if (sync_label_.value_or(label) != label) {
    return absl::FailedPreconditionError(
        absl::StrCat("the wait at '", *sync_label_, "' is still under way; repeat that call"));
  }
  Patience patience{timeout, &stall_};
  LRD_RETURN_IF_ERROR(AwaitStart(patience));
  {
    const Driver::Lock lock = driver_.Acquire();
    LRD_RETURN_IF_ERROR(CheckUsable());
    if (!sync_label_) {
      sync_label_ = label;
      stall_ = {};
      sync_reported_ = false;
      ++sync_counts_[label];
      journal_.Add({.kind = Call::Kind::kSynchronize, .name = label});
    }
    session_.set_draining(!sync_reported_);
    checkpointer_.set_synchronizing(true);
    engine_.set_blocked(Blocked::kOnOthers);
    engine_.RequestAcks();
    driver_.Update();
  }
  const absl::Cleanup unblock = [&] {
    const Driver::Lock lock = driver_.Acquire();
    session_.set_draining(false);
    engine_.set_blocked(Blocked::kNo);
  };
  const uint32_t count = sync_counts_[label];
  bool passed = false;
  LRD_RETURN_IF_ERROR(Run(
      [&] {
        // Reported only once the peers hold all that we sent, so that passing implies delivery.
        if (!sync_reported_ && engine_.IsDrained()) {
          sync_reported_ = true;
          session_.set_draining(false);
          session_.Reach(label, count);
        }
        // Saying no once more has the deliveries that are waiting taken and run.
        if (passed) return true;
        passed = sync_reported_ && session_.HasPassed(label, count);
        return passed && !engine_.has_deliveries();
      },
      patience));
  sync_label_.reset();
  const Driver::Lock lock = driver_.Acquire();
  checkpointer_.set_synchronizing(false);
  return absl::OkStatus();
}

absl::Status Conductor::Resign(absl::FunctionRef<v1::Outcome()> outcome, Time timeout) {
  LRD_RETURN_IF_ERROR(CheckMayBlock());
  if (stage_ == Stage::kLeft) return absl::OkStatus();
  Patience patience{timeout, &stall_};
  if (stage_ < Stage::kRunning) LRD_RETURN_IF_ERROR(AwaitStart(patience));
  Driver::Lock lock = driver_.Acquire();
  LRD_RETURN_IF_ERROR(engine_.failure());
  if (stage_ == Stage::kRunning) {
    stage_ = Stage::kResigning;
    stall_ = {};
    goal_.reset();
    requested_ = false;
    session_.set_draining(true);
    journal_.AddResignation();
    engine_.Resign();
    checkpointer_.Attend(lock, now_, stepped_);
    driver_.Update();
  }
  if (stage_ == Stage::kResigning) {
    LRD_RETURN_IF_ERROR(Wait(lock, [&] { return engine_.IsDrained(); }, patience));
    stage_ = Stage::kLeaving;
    session_.Leave(outcome());
  }
  LRD_RETURN_IF_ERROR(Wait(lock, [&] { return session_.has_left(); }, patience));
  stage_ = Stage::kLeft;
  // Stops the engine, which would otherwise go on greeting peers that have forgotten it.
  engine_.Fail(absl::FailedPreconditionError("this federate has resigned"));
  return absl::OkStatus();
}

}  // namespace lrd::sdk
