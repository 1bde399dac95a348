// A regulating and constrained IEEE 1516e federate that steps by one second. What it sends at one
// step is seen at the next.

#ifndef LRD_FEDERATES_COMBAT_HLA_FEDERATE_H_
#define LRD_FEDERATES_COMBAT_HLA_FEDERATE_H_

#include <memory>
#include <string>
#include <vector>

#include "federates/combat/hla/ambassador.h"
#include "federates/combat/hla/message.h"

namespace combat::hla {

class Federate {
 public:
  using Names = std::initializer_list<std::string_view>;
  using Callback = std::function<void(const Message&)>;
  struct Options {
    std::string address;  // The RTI's local settings designator.
    std::string fom;
    std::string name;
    int64_t until = 0;                // In seconds, inclusive.
    std::vector<std::string> roster;  // Given to one federate, which holds the start for the rest.
    bool sorted = true;               // Otherwise ties stay in the RTI's order.
  };

  explicit Federate(Options options);

  // Object classes are named below HLAobjectRoot.Entity, and the others below HLAinteractionRoot.
  ObjectClass PublishObjects(std::string_view name, Names attributes);
  InteractionClass PublishInteractions(std::string_view name, Names parameters);
  void SubscribeObjects(std::string_view name, Names attributes, Callback callback);
  void SubscribeInteractions(std::string_view name, Names parameters, Callback callback);

  Object Register(const ObjectClass& type, Fields values);
  void Update(const ObjectClass& type, const Object& object, Fields values);
  void Remove(const Object& object);
  void Send(const InteractionClass& type, Fields values);

  // Goes to the next step, or at first to the start, and runs the callbacks. False after `until`.
  bool Step();
  void Resign();

  std::chrono::seconds now() const { return std::chrono::seconds(now_); }
  const std::string& name() const { return options_.name; }

 private:
  ObjectClass FindObjects(std::string_view name, Names attributes);
  InteractionClass FindInteractions(std::string_view name, Names parameters);
  Bytes NextTag();
  void Await(const std::function<bool()>& done);
  void AwaitGrant();
  bool HasJoined(const std::string& name);
  void Synchronize(const std::wstring& label);

  const Options options_;
  Ambassador ambassador_;
  const std::unique_ptr<rti::RTIambassador> rti_;
  int64_t now_ = -1;  // Until the start.
  int64_t sends_ = 0;
};

}  // namespace combat::hla

#endif  // LRD_FEDERATES_COMBAT_HLA_FEDERATE_H_
