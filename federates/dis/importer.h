#ifndef LRD_FEDERATES_DIS_IMPORTER_H_
#define LRD_FEDERATES_DIS_IMPORTER_H_

// Gives the federation the exercise's entities and events, as RPR objects and interactions.

#include <map>
#include <string_view>

#include "federates/dis/outbound.h"
#include "federates/dis/pdu.h"
#include "lrd/federate.h"

namespace lrd::dis {

// Its calls throw what the SDK throws.
class Importer {
 public:
  // Publishes the entity classes, and those interactions that the object model has. Both must
  // outlive it.
  Importer(Federate* federate, const Outbound* outbound);

  // As Inbound::Delegate has them.
  void OnEntity(const EntityState& entity, const EntityState* before);
  void OnEntityGone(const Id& id);
  void OnEvent(const Body& event);

 private:
  Federate& federate_;
  const Outbound& outbound_;
  std::map<std::string_view, Class> classes_;
  std::map<Id, ObjectId> objects_;
};

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_IMPORTER_H_
