// The RTI's callbacks, which only note what has come. The federate acts on it after the grant.

#ifndef LRD_FEDERATES_COMBAT_HLA_AMBASSADOR_H_
#define LRD_FEDERATES_COMBAT_HLA_AMBASSADOR_H_

#include <RTI/NullFederateAmbassador.h>
#include <RTI/time/HLAinteger64Time.h>

#include <set>
#include <string>
#include <vector>

#include "federates/combat/hla/message.h"

namespace combat::hla {

struct Ambassador : rti::NullFederateAmbassador {
  using Time = rti::LogicalTime;
  using Order = rti::OrderType;
  using Transport = rti::TransportationType;
  using Retraction = rti::MessageRetractionHandle;
  struct Delivery {
    std::string tag;
    const std::function<void(const Message&)>* callback;
    Message message;
  };

  void connectionLost(const std::wstring&) override { lost = true; }
  void announceSynchronizationPoint(const std::wstring& label, const Bytes&) override {
    announced.insert(label);
  }
  void federationSynchronized(const std::wstring& label, const rti::FederateHandleSet&) override {
    announced.erase(label);
  }
  void timeConstrainedEnabled(const Time&) override { granted = true; }
  void timeRegulationEnabled(const Time&) override { granted = true; }
  void timeAdvanceGrant(const Time&) override { granted = true; }

  // A discovery has neither a time nor values, so the models wait for the first reflection.
  void discoverObjectInstance(Object object, rti::ObjectClassHandle type,
                              const std::wstring&) override {
    known[object] = &object_classes.at(type);
  }
  void reflectAttributeValues(Object object, const rti::AttributeHandleValueMap& values,
                              const Bytes& tag, Order, Transport, const Time& time, Order,
                              rti::SupplementalReflectInfo) override {
    Note(*known.at(object), values, tag, time, object);
  }
  void receiveInteraction(rti::InteractionClassHandle type,
                          const rti::ParameterHandleValueMap& values, const Bytes& tag, Order,
                          Transport, const Time& time, Order,
                          rti::SupplementalReceiveInfo) override {
    Note(interaction_classes.at(type), values, tag, time, {});
  }
  void removeObjectInstance(Object object, const Bytes& tag, Order, const Time& time, Order,
                            rti::SupplementalRemoveInfo) override {
    Note(*known.extract(object).mapped(), {}, tag, time, object);
  }
  // The owner has gone. This tag sorts after its last updates.
  void removeObjectInstance(Object object, const Bytes&, Order,
                            rti::SupplementalRemoveInfo) override {
    inbox.push_back({"\xff", &known.extract(object).mapped()->callback, {.object = object}});
  }

  // An RTI may call these forms instead.
  void discoverObjectInstance(Object object, rti::ObjectClassHandle type, const std::wstring& name,
                              rti::FederateHandle) override {
    discoverObjectInstance(object, type, name);
  }
  void reflectAttributeValues(Object object, const rti::AttributeHandleValueMap& values,
                              const Bytes& tag, Order, Transport, const Time& time, Order,
                              Retraction, rti::SupplementalReflectInfo) override {
    Note(*known.at(object), values, tag, time, object);
  }
  void receiveInteraction(rti::InteractionClassHandle type,
                          const rti::ParameterHandleValueMap& values, const Bytes& tag, Order,
                          Transport, const Time& time, Order, Retraction,
                          rti::SupplementalReceiveInfo) override {
    Note(interaction_classes.at(type), values, tag, time, {});
  }
  void removeObjectInstance(Object object, const Bytes& tag, Order, const Time& time, Order,
                            Retraction, rti::SupplementalRemoveInfo) override {
    Note(*known.extract(object).mapped(), {}, tag, time, object);
  }

  template <typename Handle, typename FieldHandle>
  void Note(const Class<Handle, FieldHandle>& type, const std::map<FieldHandle, Bytes>& values,
            const Bytes& tag, const Time& time, const Object& object) {
    const std::chrono::seconds seconds(rti::HLAinteger64Time(time).getTime());
    inbox.push_back({std::string(static_cast<const char*>(tag.data()), tag.size()),
                     &type.callback,
                     {type.Unpack(values), seconds, object}});
  }

  std::map<rti::ObjectClassHandle, ObjectClass> object_classes;
  std::map<rti::InteractionClassHandle, InteractionClass> interaction_classes;
  std::map<Object, const ObjectClass*> known;
  std::vector<Delivery> inbox;
  std::set<std::wstring> announced;
  bool granted = false;
  bool lost = false;
};

}  // namespace combat::hla

#endif  // LRD_FEDERATES_COMBAT_HLA_AMBASSADOR_H_
