// The public face of the SDK. It puts the parts together, passes calls on to them, and turns their
// statuses into exceptions.

#include "lrd/federate.h"

#include <algorithm>
#include <exception>
#include <set>

#include "absl/strings/str_cat.h"
#include "federates/sdk/classes.h"
#include "federates/sdk/conductor.h"
#include "federates/sdk/dispatcher.h"
#include "federates/sdk/errors.h"
#include "federates/sdk/journal.h"
#include "federates/sdk/session.h"
#include "model/text.h"
#include "net/crypto.h"
#include "net/status.h"

namespace lrd {
namespace {

using Goal = sdk::Conductor::Goal;
using sdk::Call;
using sdk::Check;
using sdk::Throw;

constexpr int kMaxResults = 10'000;
constexpr size_t kMaxResultSize = 1024;

std::optional<sdk::Trace> TraceOf(sdk::Session& session, const Options& options) {
  // The others get their events in no fixed order.
  if (!session.assignment().settings().trace() || !options.constrained ||
      session.assignment().role().terms().observer())
    return std::nullopt;
  return sdk::Trace(session.saved() ? session.saved()->trace() : "");
}

}  // namespace

struct Federate::Impl {
  explicit Impl(const Options& options)
      : session(Check(sdk::Session::Connect(options))),
        driver(session->driver()),
        engine(driver.engine()),
        role(session->assignment().role()),
        dispatcher(TraceOf(*session, options), session->schema(), &driver),
        classes(session->schema(), &engine, &dispatcher),
        checkpointer(session.get(), &dispatcher, &outcome),
        journal(session.get(), &dispatcher, [this] { return conductor.SimulationTime(); }),
        conductor(options, session.get(), &dispatcher, &checkpointer, &journal) {
    if (session->saved()) outcome.ParseFromString(session->saved()->outcome());
  }

  ~Impl() {
    if (conductor.has_left() || abandoned) return;
    sdk::Driver::Lock lock = driver.Acquire();
    absl::Status status = engine.failure();
    lock.unlock();
    if (status.ok() && std::uncaught_exceptions() > exceptions_at_start) {
      status = absl::AbortedError("an exception ended it");
    } else if (status.ok() && !conductor.can_resign()) {
      status = absl::AbortedError("it gave up while joining or leaving");
    } else if (status.ok()) {
      try {
        status = Resign(kForever);
      } catch (...) {
        status = absl::AbortedError("a callback threw an exception");
      }
      if (!status.ok())
        conductor.Log(absl::StrCat(role.name(), " could not resign: ", status.message()));
    }
    if (!status.ok()) session->Abandon(std::string(status.message()));
  }

  absl::Status Resign(Time timeout) {
    return conductor.Resign(
        [&] {
          if (dispatcher.trace()) outcome.set_trace(dispatcher.trace()->Bytes());
          for (const auto& [name, value] : role.parameters()) {
            if (!parameters_read.contains(name)) outcome.add_unread_parameters(name);
          }
          return outcome;
        },
        timeout);
  }

  // Runs `send` on the outbox, which must have room.
  template <typename Function>
  void Sending(Function send) {
    driver.ReadClock();
    send(engine.outbox());
    driver.OnSent(engine.outbox().last_was_timestamped());
  }

  Fields Encode(uint32_t class_id, bool object, Fields values) {
    return classes.has_schema() ? Check(classes.Encode(class_id, object, values)) : values;
  }

  uint32_t ClassOf(ObjectId object) {
    const core::Outbox::Object* found = engine.outbox().Find(object);
    return found == nullptr ? 0 : found->class_id;
  }

  // An interaction if `object` is empty, and otherwise an update.
  void Send(uint32_t class_id, const std::optional<ObjectId>& object, Fields values,
            const std::optional<Time>& at, Time timeout) {
    sdk::Driver::Lock lock = driver.Acquire();
    if (classes.has_schema() || journal.is_on() || !conductor.IsReadyToSend()) [[unlikely]] {
      if (object) class_id = ClassOf(*object);
      values = Encode(class_id, object.has_value(), values);
      if (!at && Drops(class_id)) return;
      Check(conductor.PrepareToSend(lock, timeout));
    }
    Sending([&](core::Outbox& out) {
      Check(object ? out.Update(*object, values, at) : out.Send(class_id, values, at));
      journal.AddMessage(object ? Call::Kind::kUpdate : Call::Kind::kInteraction, class_id,
                         object.value_or(0), values);
    });
  }

  bool Drops(uint32_t class_id) {
    const core::Publisher::Class* published = engine.parts().publisher.Find(class_id);
    // It may be the recorder that has no room.
    if (published == nullptr || !published->best_effort || journal.is_on() ||
        !engine.IsBacklogged())
      return false;
    Check(conductor.CheckUsable());
    driver.Pump();
    if (engine.IsBacklogged()) session->CountDrop();
    return engine.IsBacklogged();
  }

  // Runs a call that may announce something to the others, and never waits.
  void Announcing(absl::FunctionRef<void()> announce) {
    const sdk::Driver::Lock lock = driver.Acquire();
    Check(conductor.CheckUsable());
    announce();
    driver.OnSent(engine.outbox().last_was_timestamped());
  }

  void Declaring(absl::FunctionRef<void()> declare) {
    Announcing([&] {
      session->Redeclare();
      declare();
      driver.Update();
    });
  }

  void Subscribe(std::string_view class_name, const Region* region, Callback on_message,
                 Callback on_remove) {
    const Call call{.kind = Call::Kind::kSubscribe,
                    .flags = static_cast<uint8_t>((on_message ? Call::kOnMessage : 0) |
                                                  (on_remove ? Call::kOnRemove : 0)),
                    .class_name = class_name};
    Declaring([&] {
      Check(classes.Subscribe(
          class_name,
          region == nullptr ? std::nullopt : std::optional<std::string>(region->encoded()),
          std::move(on_message), std::move(on_remove)));
      region == nullptr ? journal.Add(call) : journal.Add(call, {*region});
    });
  }

  void Owning(Call::Kind kind, ObjectId object, const Attributes& attributes, std::string_view to,
              absl::FunctionRef<absl::Status(core::Ownership&)> change) {
    Announcing([&] {
      Check(classes.CheckAttributes(object, attributes));
      Check(change(engine.ownership()));
      journal.AddOwnership(kind, object, attributes, to);
    });
  }

  const int exceptions_at_start = std::uncaught_exceptions();
  const std::unique_ptr<sdk::Session> session;
  sdk::Driver& driver;
  core::Engine& engine;
  const v1::Role& role;
  sdk::Dispatcher dispatcher;
  sdk::Classes classes;
  v1::Outcome outcome;
  sdk::Checkpointer checkpointer;
  sdk::Journal journal;
  sdk::Conductor conductor;
  std::set<std::string, std::less<>> parameters_read;
  bool abandoned = false;
};

Federate::Federate(const Options& options) : impl_(std::make_unique<Impl>(options)) {}
Federate::Federate(StepSize step) : Federate(Options{.step = step}) {}
Federate::Federate(Federate&&) noexcept = default;
Federate& Federate::operator=(Federate&&) noexcept = default;
Federate::~Federate() = default;

const std::string& Federate::name() const { return impl_->role.name(); }
int Federate::index() const { return impl_->role.index(); }
int Federate::count() const { return std::max(impl_->role.count(), 1u); }
int Federate::incarnation() const { return impl_->session->assignment().incarnation(); }
Time Federate::until() const { return impl_->conductor.until(); }

uint64_t Federate::seed() const {
  return net::Hash64({absl::StrCat(impl_->session->assignment().settings().seed()), name()});
}

std::optional<ParameterText> Federate::FindParameter(std::string_view name, bool required) const {
  const auto& parameters = impl_->role.parameters();
  if (const auto found = parameters.find(name); found != parameters.end()) {
    impl_->parameters_read.emplace(name);
    return ParameterText{found->first, found->second};
  }
  if (!required) return std::nullopt;
  std::vector<std::string> names;
  for (const auto& [known, value] : parameters) names.push_back(known);
  std::ranges::sort(names);
  Throw(absl::NotFoundError(absl::StrCat(
      this->name(), " needs the parameter '", name, "' under its `params` in the federation file",
      names.empty() ? ""
                    : absl::StrCat("; the nearest there is '", model::Nearest(name, names), "'"))));
}

std::map<std::string, std::string> Federate::parameters() const {
  std::map<std::string, std::string> all(impl_->role.parameters().begin(),
                                         impl_->role.parameters().end());
  for (const auto& [name, value] : all) impl_->parameters_read.insert(name);
  return all;
}

void Federate::Report(const Field& field) {
  if (impl_->conductor.has_left())
    Throw(absl::FailedPreconditionError("this federate has resigned"));
  if (field.type() >= ValueType::kArray)
    Throw(absl::InvalidArgumentError("a result is a number or a string"));
  auto& results = *impl_->outcome.mutable_results();
  const std::string name = model::AsUtf8(field.name());
  const auto known = std::ranges::find(results, name, &v1::Result::name);
  if (field.name().size() > core::kMaxNameSize || field.bytes().size() > kMaxResultSize ||
      (known == results.end() && results.size() == kMaxResults)) {
    Throw(absl::InvalidArgumentError(
        absl::StrCat("a federate may report ", kMaxResults, " results, with names of up to ",
                     core::kMaxNameSize, " bytes and texts of up to ", kMaxResultSize)));
  }
  v1::Result& result = known == results.end() ? *results.Add() : *known;
  result.set_name(name);
  const Value value{field.name(), field.type(), field.bytes()};
  switch (field.type()) {
    default:
      return result.set_text(value.bytes);
    case ValueType::kInteger:
      return result.set_integer(value.As<int64_t>());
    case ValueType::kUnsigned:
      return result.set_unsigned_integer(value.As<uint64_t>());
    case ValueType::kReal:
      return result.set_number(value.As<double>());
  }
}

bool Federate::HasClass(std::string_view class_name) const {
  return impl_->session->schema() != nullptr && impl_->session->schema()->Find(class_name).ok();
}

Class Federate::Publish(std::string_view class_name, Order order) {
  uint32_t id = 0;
  impl_->Declaring([&] {
    id = Check(impl_->classes.Publish(class_name, order));
    const core::Publisher::Class& published = *impl_->engine.parts().publisher.Find(id);
    impl_->journal.Add({.kind = Call::Kind::kPublish,
                        .flags = published.timestamped ? Call::kTimestamped : Call::kNone,
                        .class_name = published.name});
  });
  return Class{id};
}

void Federate::Subscribe(std::string_view class_name, Callback on_message, Callback on_remove) {
  impl_->Subscribe(class_name, nullptr, std::move(on_message), std::move(on_remove));
}

void Federate::Subscribe(std::string_view class_name, const Region& region, Callback on_message,
                         Callback on_remove) {
  impl_->Subscribe(class_name, &region, std::move(on_message), std::move(on_remove));
}

void Federate::MoveRegion(std::string_view class_name, const Region& region) {
  impl_->Announcing([&] {
    Check(impl_->classes.MoveRegion(class_name, region.encoded()));
    impl_->journal.Add({.kind = Call::Kind::kMoveRegion, .class_name = class_name}, {region});
  });
}

void Federate::Unsubscribe(std::string_view class_name) {
  impl_->Declaring([&] {
    Check(impl_->classes.Unsubscribe(class_name));
    impl_->journal.Add({.kind = Call::Kind::kUnsubscribe, .class_name = class_name});
  });
}

void Federate::OnDeparture(std::function<void(const Departure&)> callback) {
  const Call call{.kind = Call::Kind::kOnDeparture,
                  .flags = callback ? Call::kOnMessage : Call::kNone};
  impl_->dispatcher.set_on_departure(std::move(callback));
  const sdk::Driver::Lock lock = impl_->driver.Acquire();
  impl_->journal.Add(call);
  impl_->engine.WantDepartures();
}

void Federate::Send(Class interaction, Fields values, Time timeout) {
  impl_->Send(static_cast<uint32_t>(interaction), std::nullopt, values, std::nullopt, timeout);
}

void Federate::SendAt(Time time, Class interaction, Fields values, Time timeout) {
  impl_->Send(static_cast<uint32_t>(interaction), std::nullopt, values, time, timeout);
}

ObjectId Federate::Register(Class object_class, std::string_view name, Fields values,
                            Time timeout) {
  const auto class_id = static_cast<uint32_t>(object_class);
  sdk::Driver::Lock lock = impl_->driver.Acquire();
  values = impl_->Encode(class_id, /*object=*/true, values);
  ObjectId object = 0;
  Check(impl_->conductor.PrepareToSend(lock, timeout));
  impl_->Sending([&](core::Outbox& out) {
    object = Check(out.Register(class_id, name, values));
    impl_->journal.AddMessage(Call::Kind::kDiscover, class_id, object, values, name);
  });
  return object;
}

void Federate::Update(ObjectId object, Fields values, Time timeout) {
  impl_->Send(0, object, values, std::nullopt, timeout);
}

void Federate::UpdateAt(Time time, ObjectId object, Fields values, Time timeout) {
  impl_->Send(0, object, values, time, timeout);
}

void Federate::Remove(ObjectId object, Time timeout) {
  sdk::Driver::Lock lock = impl_->driver.Acquire();
  Check(impl_->conductor.PrepareToSend(lock, timeout));
  impl_->Sending([&](core::Outbox& out) {
    const uint32_t class_id = impl_->ClassOf(object);
    Check(out.Remove(object));
    impl_->journal.AddMessage(Call::Kind::kRemove, class_id, object, {});
  });
}

void Federate::RequestValues(ObjectId object) {
  impl_->Owning(Call::Kind::kRequestValues, object, {}, "",
                [&](core::Ownership& o) { return o.RequestValues(object); });
}

void Federate::OnOwnership(std::function<void(const Ownership&)> callback) {
  if (!callback) Throw(absl::InvalidArgumentError("the ownership callback is empty"));
  impl_->dispatcher.set_on_ownership(std::move(callback));
  const sdk::Driver::Lock lock = impl_->driver.Acquire();
  impl_->journal.Add({.kind = Call::Kind::kOnOwnership});
  impl_->engine.FollowOwnership();
}

void Federate::Offer(ObjectId object, const Attributes& attributes) {
  impl_->Owning(Call::Kind::kOffer, object, attributes, "",
                [&](core::Ownership& o) { return o.Offer(object, attributes); });
}

void Federate::Acquire(ObjectId object, const Attributes& attributes) {
  impl_->Owning(Call::Kind::kAcquire, object, attributes, "",
                [&](core::Ownership& o) { return o.Acquire(object, attributes); });
}

void Federate::Transfer(ObjectId object, std::string_view to, const Attributes& attributes) {
  impl_->Owning(Call::Kind::kTransfer, object, attributes, to,
                [&](core::Ownership& o) { return o.Transfer(object, to, attributes); });
}

bool Federate::Owns(ObjectId object, std::string_view attribute) const {
  const sdk::Driver::Lock lock = impl_->driver.Acquire();
  if (!attribute.empty()) Check(impl_->classes.CheckAttributes(object, {std::string(attribute)}));
  return impl_->engine.ownership().Owns(object, attribute);
}

void Federate::OnSave(std::function<std::string()> save,
                      const std::function<void(std::string_view)>& restore) {
  impl_->checkpointer.SetCallbacks(std::move(save), restore);
}

bool Federate::restored() const { return impl_->session->saved().has_value(); }

void Federate::SetStep(StepSize step) { Check(impl_->conductor.SetStep(step)); }

bool Federate::Step(Time timeout) {
  return Check(impl_->conductor.Advance({Goal::Kind::kStep}, timeout));
}

bool Federate::AdvanceTo(Time time, Time timeout) {
  return Check(impl_->conductor.Advance({Goal::Kind::kAdvance, time}, timeout));
}

bool Federate::NextEvent(Time limit, Time timeout) {
  return Check(impl_->conductor.Advance({Goal::Kind::kNextEvent, limit}, timeout));
}

bool Federate::Iterate(Time timeout) {
  return Check(impl_->conductor.Advance({Goal::Kind::kIterate}, timeout));
}

void Federate::RequestStep() { Check(impl_->conductor.Request({Goal::Kind::kStep})); }
void Federate::RequestAdvanceTo(Time time) {
  Check(impl_->conductor.Request({Goal::Kind::kAdvance, time}));
}
void Federate::RequestNextEvent(Time limit) {
  Check(impl_->conductor.Request({Goal::Kind::kNextEvent, limit}));
}

bool Federate::advancing() const { return impl_->conductor.advancing(); }
size_t Federate::Poll(Time wait) { return Check(impl_->conductor.Poll(wait)); }
bool Federate::finished() const { return impl_->conductor.finished(); }
void Federate::Start(Time timeout) { Check(impl_->conductor.Start(timeout)); }

void Federate::Synchronize(std::string_view label, Time timeout) {
  Check(impl_->conductor.Synchronize(std::string(label), timeout));
}

Time Federate::now() const { return impl_->conductor.now().time; }
Time Federate::next_step() const { return impl_->conductor.next_step(); }
uint32_t Federate::microstep() const { return impl_->conductor.now().microstep; }

Time Federate::earliest_send() const {
  const sdk::Driver::Lock lock = impl_->driver.Acquire();
  return impl_->engine.outbox().Earliest().time;
}

Time Federate::lookahead() const {
  const sdk::Driver::Lock lock = impl_->driver.Acquire();
  return impl_->engine.time().lookahead();
}

void Federate::SetLookahead(Time lookahead) { Check(impl_->conductor.SetLookahead(lookahead)); }

Pace Federate::pace() const {
  const sdk::Driver::Lock lock = impl_->driver.Acquire();
  const v1::Pace& pace = impl_->engine.pacer().pace();
  return {pace.number() == 0 ? impl_->session->assignment().settings().rate() : pace.rate(),
          pace.paused()};
}

ClockReading Federate::ReadClock() const {
  const clock::Reading reading = impl_->driver.clock().Read();
  return {reading.time, reading.error_bound, static_cast<ClockReading::State>(reading.state)};
}

Time Federate::SimulationTime() const {
  const sdk::Driver::Lock lock = impl_->driver.Acquire();
  return impl_->conductor.SimulationTime();
}

bool Federate::SleepUntil(Time time, Time timeout) {
  return Check(impl_->conductor.SleepUntil(time, timeout));
}

void Federate::Resign(Time timeout) { Check(impl_->Resign(timeout)); }

void Federate::Abandon(std::string_view reason) {
  if (impl_->conductor.has_left() || std::exchange(impl_->abandoned, true)) return;
  impl_->session->Abandon(std::string(reason.substr(0, kMaxResultSize)));
}

void Federate::Cancel() { impl_->driver.Cancel(); }

}  // namespace lrd
