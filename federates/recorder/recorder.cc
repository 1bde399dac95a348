#include "federates/recorder/recorder.h"

#include <chrono>
#include <functional>

#include "absl/strings/str_cat.h"
#include "net/status.h"

namespace lrd::recorder {

using std::chrono_literals::operator""ms;

// The most that a crash can cost.
constexpr Duration kCommitInterval = 100ms;
// Once the others have gone, so long a silence means that there is no more.
constexpr Duration kQuiet = 20ms;

void Recorder::AddTo(v1::Task& task) {
  task.mutable_settings()->set_recorded(true);
  v1::Role& role = *task.add_roster();
  role.set_name(kName);
  role.mutable_terms()->set_observer(true);
  role.mutable_terms()->set_recorder(true);
}

absl::StatusOr<std::unique_ptr<Recorder>> Recorder::Start(Options where,
                                                          std::unique_ptr<Writer> writer) try {
  where.name = kName;
  where.regulating = where.constrained = false;
  where.warn_after = kForever;  // The federates say who holds up the start.
  return std::unique_ptr<Recorder>(new Recorder(where, std::move(writer)));
} catch (const Error& error) {
  return absl::UnavailableError(absl::StrCat("cannot start the recorder: ", error.what()));
}

Recorder::Recorder(const Options& options, std::unique_ptr<Writer> writer)
    : federate_(options),
      writer_(std::move(writer)),
      thread_(std::bind_front(&Recorder::Run, this)) {}

void Recorder::Run(const std::stop_token& stop) try {
  federate_.Subscribe(sdk::kCallClass, [&](const Message& message) {
    if (!status_.ok()) return;
    const std::optional<sdk::Call> call = sdk::ParseCall(message.encoded);
    status_ = call ? writer_->Add(message.sender, *call)
                   : absl::DataLossError(absl::StrCat("a call of ", message.sender, " is garbled"));
  });
  federate_.OnDeparture([&](const Departure& departure) {
    if (departure.kind == Departure::Kind::kLost || departure.kind == Departure::Kind::kRestarting)
      status_.Update(writer_->AddLoss(departure.name, departure.complete_before));
  });
  for (Instant committed = Now(); status_.ok();) {
    const bool last = stop.stop_requested();
    if (federate_.Poll(kQuiet) == 0 && last) break;
    if (Now() < committed + kCommitInterval) continue;
    status_.Update(writer_->Commit());
    committed = Now();
  }
  // The run is over or must fail, so there is nobody to say goodbye to.
  federate_.Abandon(status_.ok() ? "the run is over"
                                 : absl::StrCat("it cannot write: ", status_.message()));
} catch (const Error& error) {
  trouble_ = error.what();
  federate_.Abandon(trouble_);
}

absl::StatusOr<uint64_t> Recorder::Finish(const v1::Group& ended) {
  thread_.request_stop();
  thread_.join();
  for (const v1::Seat& seat : ended.seats()) {
    if (seat.state() == v1::Seat::STATE_LOST && status_.ok())
      status_ = writer_->AddLoss(seat.role().name(), kForever);
  }
  status_.Update(writer_->Close());
  LRD_RETURN_IF_ERROR(status_);
  if (ended.phase() == v1::Group::PHASE_FINISHED && !writer_->is_whole())
    return absl::DataLossError("the end of the run is missing: " + trouble_);
  return writer_->events();
}

}  // namespace lrd::recorder
