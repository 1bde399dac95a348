#include "federates/sdk/checkpointer.h"

#include "absl/strings/str_cat.h"
#include "federates/sdk/core/protos.h"
#include "lrd/error.h"

namespace lrd::sdk {

constexpr char kNoCallback[] = "has no callback to save its state; see OnSave()";

Checkpointer::Checkpointer(Session* session, Dispatcher* dispatcher, const v1::Outcome* outcome)
    : session_(*session),
      dispatcher_(*dispatcher),
      saver_(session->driver().engine().saver()),
      outcome_(*outcome) {}

void Checkpointer::SetCallbacks(std::function<std::string()> save,
                                const std::function<void(std::string_view)>& restore) {
  if (!save || !restore)
    throw Error(Error::Code::kInvalidArgument,
                "a checkpoint needs both callbacks, to save and to restore");
  if (set_up_ || save_)
    throw Error(Error::Code::kWrongState,
                "the callbacks for checkpoints are set once, before the start");
  if (session_.saved()) {
    dispatcher_.Call([&] { restore(session_.saved()->model()); });
    std::string().swap(*session_.saved()->mutable_model());
  }
  save_ = std::move(save);
}

absl::Status Checkpointer::EndSetUp() {
  set_up_ = true;
  set_synchronizing(false);
  core::Engine& engine = session_.driver().engine();
  const core::Config& config = engine.parts().config;
  // Better now than when the run is lost, and turns out never to have been saved.
  if (!save_ && !config.observer && (session_.saved() || config.checkpoint_every != Duration(0)))
    return absl::FailedPreconditionError(
        absl::StrCat("this run has checkpoints, but ", config.name, " ", kNoCallback,
                     ", which must come before its first advance, poll or sync point"));
  return engine.EndSetUp();
}

// A restored run could not tell who has passed the sync point, and who has yet to come to it.
void Checkpointer::set_synchronizing(bool synchronizing) {
  saver_.set_obstacle(!save_ ? kNoCallback : synchronizing ? "was waiting at a sync point" : "");
}

void Checkpointer::Attend(Driver::Lock& lock, model::Tag now, bool stepped) {
  if (saver_.wants_state() && save_) {
    v1::SavedFederate state;
    lock.unlock();
    dispatcher_.Call([&] { state.set_model(save_()); });
    lock.lock();
    *state.mutable_now() = core::ToProto(now);
    state.set_stepped(stepped);
    if (dispatcher_.trace()) state.set_trace(dispatcher_.trace()->state());
    state.set_outcome(outcome_.SerializeAsString());
    if (saver_.Store(*state.mutable_engine())) state_ = std::move(state);
    session_.driver().Update();
  }
  if (saver_.has_report()) session_.ReportSave(saver_.TakeReport(), std::exchange(state_, {}));
}

}  // namespace lrd::sdk
