#include "federates/gateway/proxy.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "federates/gateway/object_names.h"
#include "federates/gateway/values.h"
#include "federates/sdk/errors.h"
#include "lrd/federate.h"
#include "model/text.h"
#include "net/time.h"

namespace lrd::gateway {
namespace {

using v1::Answer;
using v1::Call;

constexpr size_t kSmallAnswer = 64;

[[noreturn]] void Refuse(const std::string& why) {
  throw Error(Error::Code::kInvalidArgument, why);
}

bool Waits(const Call& call) {
  return call.call_case() >= Call::kStart && call.call_case() <= Call::kResign;
}
Attributes AttributesOf(const Call::Owned& owned) {
  return {owned.attributes().begin(), owned.attributes().end()};
}
Time TimeoutOf(const Call& call) {
  return call.has_timeout_ns() ? Time(call.timeout_ns()) : kForever;
}

class Proxy {
 public:
  Proxy(Conversation& conversation, const Options& base)
      : conversation_(conversation), base_(base) {}
  ~Proxy() { conversation_.SetInterrupt({}); }

  grpc::Status Run() try {
    while (const std::optional<Call> call = conversation_.Take()) {
      Handle(*call);
      if (left_) return grpc::Status::OK;
      if (!conversation_.has_next()) conversation_.Flush();
    }
    throw Error(Error::Code::kRunFailed, conversation_.is_broken()
                                             ? "its connection to the gateway broke"
                                             : "it closed its stream without resigning");
  } catch (const Error& error) {
    if (federate_) federate_->Abandon(error.what());
    return {static_cast<grpc::StatusCode>(sdk::StatusCodeOf(error.code())), error.what()};
  } catch (const std::exception& error) {
    // Such as for want of threads or memory, which must not end the services.
    if (federate_) federate_->Abandon(error.what());
    return {grpc::RESOURCE_EXHAUSTED, absl::StrCat("the gateway failed: ", error.what())};
  }

 private:
  // Throws if the call fails and has no id.
  void Handle(const Call& call) {
    Answer answer;
    Answer::Done& done = *answer.mutable_done();
    try {
      if (call.has_join() == federate_.has_value())
        Refuse("the first call must be join, and no other");
      if (Waits(call) && call.at_once()) Refuse("a call that waits cannot be at_once");
      if (Waits(call)) {
        done.set_reached(WaitOrServe(call));
      } else {
        Do(call, done);
      }
    } catch (const Error& error) {
      if (call.id() == 0 || fatal_) throw;
      done.set_code(static_cast<int>(sdk::StatusCodeOf(error.code())));
      done.set_error(model::AsUtf8(error.what()));
    }
    if (call.id() == 0 && !Waits(call) && !call.has_join()) return;
    done.set_id(call.id());
    if (federate_) {
      done.set_now_ns(federate_->now().count());
      done.set_microstep(federate_->microstep());
      done.set_earliest_send_ns(federate_->earliest_send().count());
      done.set_finished(federate_->finished());
    }
    conversation_.Give(std::move(answer), kSmallAnswer,
                       /*flush=*/Waits(call) || call.at_once() || call.has_cancel());
  }

  void ServeUrgent() try {
    while (const std::optional<Call> urgent = conversation_.TakeUrgent()) {
      cancelled_ |= urgent->has_cancel();
      Handle(*urgent);
    }
  } catch (const Error&) {
    fatal_ = true;  // It is not the waiting call that has failed.
    throw;
  }

  // Repeats a call that is interrupted for the sake of an urgent one.
  template <typename Function>
  auto Persist(Time timeout, bool serve, Function call) {
    for (const Instant deadline = After(Now(), std::max(timeout, Time(0)));;) {
      if (serve) ServeUrgent();
      if (serve && std::exchange(cancelled_, false))
        throw Error(Error::Code::kCancelled, "the call was cancelled");
      try {
        return call(deadline == kNever ? kForever : std::max(deadline - Now(), Time(0)));
      } catch (const Error& error) {
        if (error.code() != Error::Code::kCancelled) throw;
        if (!conversation_.is_broken()) continue;
        fatal_ = true;
        throw Error(Error::Code::kRunFailed, "its connection to the gateway broke");
      }
    }
  }

  bool WaitOrServe(const Call& call) {
    conversation_.Flush();
    cancelled_ = false;
    Federate& f = *federate_;
    return Persist(call.has_poll_ns() ? Time(call.poll_ns()) : TimeoutOf(call), /*serve=*/true,
                   [&](Time timeout) {
                     if (call.has_step()) return f.Step(timeout);
                     if (call.has_advance_to_ns())
                       return f.AdvanceTo(Time(call.advance_to_ns()), timeout);
                     if (call.has_next_event_ns())
                       return f.NextEvent(Time(call.next_event_ns()), timeout);
                     if (call.has_iterate()) return f.Iterate(timeout);
                     if (call.has_sleep_until_ns())
                       return f.SleepUntil(Time(call.sleep_until_ns()), timeout);
                     if (call.has_poll_ns()) return f.Poll(timeout) > 0;
                     if (call.has_start()) f.Start(timeout);
                     if (call.has_synchronize()) f.Synchronize(call.synchronize(), timeout);
                     if (call.has_resign()) f.Resign(timeout);
                     left_ |= call.has_resign();
                     return true;
                   });
  }

  void Do(const Call& call, Answer::Done& done) {
    const auto pass = [this](const Message& message) { Pass(ToAnswer(message), message); };
    switch (call.call_case()) {
      case Call::kJoin:
        return Join(call.join());
      case Call::kPublish:
        classes_[call.publish().class_name()] = federate_->Publish(
            call.publish().class_name(), call.publish().best_effort()     ? Order::kBestEffort
                                         : call.publish().receive_order() ? Order::kReceive
                                                                          : Order::kTimestamp);
        return;
      case Call::kSubscribe:
        return federate_->Subscribe(call.subscribe(), pass, pass);
      case Call::kSubscribeWithin:
        return federate_->Subscribe(call.subscribe_within().class_name(),
                                    ToRegion(call.subscribe_within().region()), pass, pass);
      case Call::kMoveRegion:
        return federate_->MoveRegion(call.move_region().class_name(),
                                     ToRegion(call.move_region().region()));
      case Call::kHasClass:
        return done.set_yes(federate_->HasClass(call.has_class()));
      case Call::kUnsubscribe:
        return federate_->Unsubscribe(call.unsubscribe());
      case Call::kSend:
      case Call::kRegisterObject:
      case Call::kUpdate:
      case Call::kRemove:
      case Call::kRemoveObject:
        return Persist(TimeoutOf(call), /*serve=*/false,
                       [&](Time timeout) { Send(call, timeout, done); });
      case Call::kRequestValues:
        return federate_->RequestValues(call.request_values());
      case Call::kOnOwnership:
        return federate_->OnOwnership(
            [this](const Ownership& news) { Pass(ToAnswer(news), news.object); });
      case Call::kOffer:
        return federate_->Offer(ObjectOf(call.offer()), AttributesOf(call.offer()));
      case Call::kAcquire:
        return federate_->Acquire(ObjectOf(call.acquire()), AttributesOf(call.acquire()));
      case Call::kTransfer:
        return federate_->Transfer(ObjectOf(call.transfer()), call.transfer().to(),
                                   AttributesOf(call.transfer()));
      case Call::kOwns:
        return done.set_yes(Owns(call.owns()));
      case Call::kOnSave:
        return federate_->OnSave(std::bind_front(&Proxy::Save, this),
                                 std::bind_front(&Proxy::Restore, this));
      case Call::kSaved:
        if (!std::exchange(saving_, false)) Refuse("`saved` may be sent only in reply to `save`");
        saved_ = call.saved();
        return;
      case Call::kReport:
        return federate_->Report(ToField(call.report()));
      case Call::kSetLookaheadNs:
        return federate_->SetLookahead(Time(call.set_lookahead_ns()));
      case Call::kReadClock:
        return ReadClock(*done.mutable_clock());
      case Call::kAbandon:
        left_ = true;
        return federate_->Abandon(call.abandon());
      case Call::kCancel:
        return;
      default:
        Refuse("the call is empty, or of a kind that this gateway does not know");
    }
  }

  void Join(const Call::Join& join) {
    if (join.name().empty()) Refuse("join needs a name");
    Options options = base_;
    options.name = join.name();
    options.federation = join.federation();
    options.step.length = Time(join.step_ns());
    options.step.parts = join.step_parts() == 0 ? 1 : join.step_parts();
    if (join.has_lookahead_ns()) options.lookahead = Time(join.lookahead_ns());
    options.regulating = !join.not_regulating();
    options.constrained = !join.not_constrained();
    constrained_ = options.constrained;
    options.observer = join.observer();
    options.interrupted = [this] { return conversation_.is_broken(); };
    options.log = [this](const std::string& line) {
      Answer answer;
      answer.set_log(model::AsUtf8(line));
      conversation_.Give(std::move(answer), line.size(), /*flush=*/true);
    };
    Federate& federate = federate_.emplace(options);
    conversation_.SetInterrupt([&federate] { federate.Cancel(); });
    if (join.departures()) {
      federate.OnDeparture([this](const Departure& departure) {
        conversation_.Give(ToAnswer(departure), kSmallAnswer, /*flush=*/true);
      });
    }
    conversation_.Give(SeatOf(federate), kSmallAnswer, /*flush=*/false);
  }

  void Send(const Call& call, Time timeout, Answer::Done& done) {
    Federate& f = *federate_;
    if (call.has_send()) {
      const Call::Send& send = call.send();
      const Class sent = Published(send.class_name());
      return send.has_at_ns()
                 ? f.SendAt(Time(send.at_ns()), sent, CallFields(send).fields(), timeout)
                 : f.Send(sent, CallFields(send).fields(), timeout);
    }
    if (call.has_update()) {
      const Call::Update& update = call.update();
      const ObjectId object = ObjectOf(update);
      return update.has_at_ns()
                 ? f.UpdateAt(Time(update.at_ns()), object, CallFields(update).fields(), timeout)
                 : f.Update(object, CallFields(update).fields(), timeout);
    }
    if (call.has_remove() || call.has_remove_object()) {
      const ObjectId object =
          call.has_remove() ? objects_.Find(call.remove()) : call.remove_object();
      f.Remove(object, timeout);
      return objects_.Remove(object);
    }
    const Call::Register& entry = call.register_object();
    if (entry.object_name().empty()) Refuse("an object needs a name");
    done.set_object(f.Register(Published(entry.class_name()), entry.object_name(),
                               CallFields(entry).fields(), timeout));
    objects_.Add(entry.object_name(), done.object());
  }

  Class Published(const std::string& name) const {
    const auto found = classes_.find(name);
    if (found != classes_.end()) return found->second;
    throw Error(Error::Code::kNotFound,
                absl::StrCat("this federate has not published the class '", name, "'"));
  }

  ObjectId ObjectOf(const auto& call) const {
    return call.object() != 0 ? call.object() : objects_.Find(call.object_name());
  }

  bool Owns(const Call::Owned& owned) const {
    const auto owns = [&](std::string_view attribute) {
      return federate_->Owns(ObjectOf(owned), attribute);
    };
    return owned.attributes().empty() ? owns("") : std::ranges::all_of(owned.attributes(), owns);
  }

  // `answer` tells of `message`. If that is timestamped, its grant follows at once.
  void Pass(Answer answer, const Message& message) {
    // The client may be unable to read until its replies have been taken.
    while (!conversation_.WaitForRoom()) ServeUrgent();
    const size_t size =
        message.schema == nullptr ? 2 * message.encoded.size() : answer.ByteSizeLong();
    conversation_.Give(std::move(answer), kSmallAnswer + size,
                       /*flush=*/!message.timestamped || !constrained_);
  }

  std::string Save() {
    Answer answer;
    answer.mutable_save();
    while (!conversation_.WaitForRoom()) ServeUrgent();
    conversation_.Give(std::move(answer), kSmallAnswer, /*flush=*/true);
    for (saving_ = true; saving_; ServeUrgent()) {
      if (conversation_.WaitForUrgent()) continue;
      fatal_ = true;
      throw Error(
          Error::Code::kRunFailed,
          "its stream ended while it was asked to save, or had 256 MiB of calls before the reply");
    }
    return objects_.Save() + std::exchange(saved_, {});
  }

  void Restore(std::string_view state) {
    Answer answer;
    answer.set_restore(objects_.Restore(state));
    conversation_.Give(std::move(answer), state.size(), /*flush=*/true);
  }

  void ReadClock(Answer::Done::Clock& clock) const {
    const ClockReading reading = federate_->ReadClock();
    clock.set_time_ns(reading.time.count());
    clock.set_error_bound_ns(reading.error_bound.count());
    clock.set_state(static_cast<uint32_t>(reading.state));
    clock.set_simulation_time_ns(federate_->SimulationTime().count());
    const Pace pace = federate_->pace();
    clock.set_rate(pace.rate);
    clock.set_paused(pace.paused);
  }

  Conversation& conversation_;
  const Options& base_;
  absl::flat_hash_map<std::string, Class> classes_;
  ObjectNames objects_;
  bool saving_ = false;  // The client has been asked for its state.
  std::string saved_;
  bool constrained_ = true;
  bool cancelled_ = false;
  bool fatal_ = false;
  bool left_ = false;
  std::optional<Federate> federate_;
};

}  // namespace

void RunProxy(Conversation& conversation, const Options& base) {
  conversation.End(Proxy(conversation, base).Run());
}

}  // namespace lrd::gateway
