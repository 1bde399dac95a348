#include "federates/combat/hla/federate.h"

#include <RTI/time/HLAinteger64Interval.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace combat::hla {
namespace {

constexpr wchar_t kFederation[] = L"air-defence";

std::wstring Wide(std::string_view ascii) { return {ascii.begin(), ascii.end()}; }

rti::AttributeHandleSet Attributes(const ObjectClass& type) {
  rti::AttributeHandleSet all;
  for (const auto& [name, handle] : type.fields) all.insert(handle);
  return all;
}

}  // namespace

Federate::Federate(Options options)
    : options_(std::move(options)), rti_(rti::RTIambassadorFactory().createRTIambassador()) {
  rti_->connect(ambassador_, rti::HLA_EVOKED, Wide(options_.address));
  try {
    rti_->createFederationExecution(kFederation, Wide(options_.fom), L"HLAinteger64Time");
  } catch (const rti::FederationExecutionAlreadyExists&) {  // NOLINT(bugprone-empty-catch)
  }
  rti_->joinFederationExecution(Wide(name()), L"combat", kFederation);
  rti_->enableTimeConstrained();
  AwaitGrant();
  rti_->enableTimeRegulation(rti::HLAinteger64Interval(1));
  AwaitGrant();
}

ObjectClass Federate::FindObjects(std::string_view name, Names attributes) {
  ObjectClass type{rti_->getObjectClassHandle(L"HLAobjectRoot.Entity." + Wide(name))};
  for (const std::string_view field : attributes)
    type.fields[field] = rti_->getAttributeHandle(type.handle, Wide(field));
  return type;
}

InteractionClass Federate::FindInteractions(std::string_view name, Names parameters) {
  InteractionClass type{rti_->getInteractionClassHandle(L"HLAinteractionRoot." + Wide(name))};
  for (const std::string_view field : parameters)
    type.fields[field] = rti_->getParameterHandle(type.handle, Wide(field));
  return type;
}

ObjectClass Federate::PublishObjects(std::string_view name, Names attributes) {
  ObjectClass type = FindObjects(name, attributes);
  rti_->publishObjectClassAttributes(type.handle, Attributes(type));
  return type;
}

InteractionClass Federate::PublishInteractions(std::string_view name, Names parameters) {
  InteractionClass type = FindInteractions(name, parameters);
  rti_->publishInteractionClass(type.handle);
  return type;
}

void Federate::SubscribeObjects(std::string_view name, Names attributes, Callback callback) {
  ObjectClass type = FindObjects(name, attributes);
  type.callback = std::move(callback);
  ambassador_.object_classes[type.handle] = type;
  rti_->subscribeObjectClassAttributes(type.handle, Attributes(type));
}

void Federate::SubscribeInteractions(std::string_view name, Names parameters, Callback callback) {
  InteractionClass type = FindInteractions(name, parameters);
  type.callback = std::move(callback);
  ambassador_.interaction_classes[type.handle] = type;
  rti_->subscribeInteractionClass(type.handle);
}

Object Federate::Register(const ObjectClass& type, Fields values) {
  Object object = rti_->registerObjectInstance(type.handle);
  Update(type, object, values);
  return object;
}

void Federate::Update(const ObjectClass& type, const Object& object, Fields values) {
  rti_->updateAttributeValues(object, type.Pack(values), NextTag(),
                              rti::HLAinteger64Time(now_ + 1));
}

void Federate::Remove(const Object& object) {
  rti_->deleteObjectInstance(object, NextTag(), rti::HLAinteger64Time(now_ + 1));
}

void Federate::Send(const InteractionClass& type, Fields values) {
  rti_->sendInteraction(type.handle, type.Pack(values), NextTag(), rti::HLAinteger64Time(now_ + 1));
}

// HLA leaves open the order of messages with one time. These tags sort by sender, and then as sent.
Bytes Federate::NextTag() {
  std::string tag = name() + '\0';
  ++sends_;
  for (int shift = 56; shift >= 0; shift -= 8) tag += static_cast<char>(sends_ >> shift);
  return {tag.data(), tag.size()};
}

bool Federate::Step() {
  if (now_ >= options_.until) return false;
  if (++now_ == 0) {
    // A point waits only for those who have joined.
    for (const std::string& other : options_.roster) Await([&] { return HasJoined(other); });
    // OpenRTI passes a subscription on once it hears of a publisher, which takes a second round.
    Synchronize(L"declared");
    Synchronize(L"start");
    return true;
  }
  rti_->timeAdvanceRequest(rti::HLAinteger64Time(now_));
  AwaitGrant();
  if (options_.sorted) std::ranges::sort(ambassador_.inbox, {}, &Ambassador::Delivery::tag);
  for (const Ambassador::Delivery& delivery : ambassador_.inbox)
    (*delivery.callback)(delivery.message);
  ambassador_.inbox.clear();
  return true;
}

void Federate::Resign() {
  // Resigning deletes objects at once, which a federate that is still a step behind would see.
  Synchronize(L"end");
  rti_->resignFederationExecution(rti::CANCEL_THEN_DELETE_THEN_DIVEST);
  try {
    rti_->destroyFederationExecution(kFederation);
  } catch (const rti::FederatesCurrentlyJoined&) {         // NOLINT(bugprone-empty-catch)
  } catch (const rti::FederationExecutionDoesNotExist&) {  // NOLINT(bugprone-empty-catch)
  }
  rti_->disconnect();
}

void Federate::Await(const std::function<bool()>& done) {
  while (!done()) {
    if (ambassador_.lost) throw std::runtime_error("the connection to the RTI is lost");
    rti_->evokeCallback(0.01);
  }
}

void Federate::AwaitGrant() {
  Await([&] { return std::exchange(ambassador_.granted, false); });
}

bool Federate::HasJoined(const std::string& name) try {
  return rti_->getFederateHandle(Wide(name)).isValid();
} catch (const rti::NameNotFound&) {
  return false;
}

void Federate::Synchronize(const std::wstring& label) {
  if (!options_.roster.empty()) rti_->registerFederationSynchronizationPoint(label, Bytes());
  Await([&] { return ambassador_.announced.contains(label); });
  rti_->synchronizationPointAchieved(label);
  Await([&] { return !ambassador_.announced.contains(label); });
}

}  // namespace combat::hla
