#include "federates/dis/importer.h"

#include <vector>

#include "federates/dis/rpr.h"

namespace lrd::dis {
namespace {

std::vector<Field> FieldsOf(const Record& record) {
  std::vector<Field> fields;
  fields.reserve(record.size());
  for (const auto& [name, value] : record) fields.emplace_back(name, value);
  return fields;
}

}  // namespace

Importer::Importer(Federate* federate, const Outbound* outbound)
    : federate_(*federate), outbound_(*outbound) {
  // Reliably, whatever the object model says: an update has only what has changed.
  for (const std::string_view name : EntityClasses())
    classes_[name] = federate_.Publish(name, Order::kReceive);
  for (const std::string_view name : kInteractionClasses) {
    if (federate_.HasClass(name)) classes_[name] = federate_.Publish(name, Order::kReceive);
  }
}

void Importer::OnEntity(const EntityState& entity, const EntityState* before) {
  if (before != nullptr && ClassOf(before->type) != ClassOf(entity.type)) {
    OnEntityGone(entity.id);
    before = nullptr;
  }
  const Record attributes = ToAttributes(entity, before);
  if (before == nullptr) {
    objects_[entity.id] = federate_.Register(classes_.at(ClassOf(entity.type)),
                                             ObjectName(entity.id), FieldsOf(attributes));
  } else if (!attributes.empty()) {
    federate_.Update(objects_.at(entity.id), FieldsOf(attributes));
  }
}

void Importer::OnEntityGone(const Id& id) { federate_.Remove(objects_.extract(id).mapped()); }

void Importer::OnEvent(const Body& event) {
  const Interaction interaction = ToInteraction(event, outbound_);
  const auto published = classes_.find(interaction.class_name);
  if (published != classes_.end())
    federate_.Send(published->second, FieldsOf(interaction.parameters));
}

}  // namespace lrd::dis
