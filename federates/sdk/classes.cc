#include "federates/sdk/classes.h"

#include "absl/strings/str_cat.h"
#include "federates/sdk/call.h"
#include "net/status.h"

namespace lrd::sdk {

std::vector<Classes::Named> Classes::Named::Family() const {
  if (schema == nullptr) return {*this};
  std::vector<Named> family;
  family.reserve(schema->family.size());
  for (const ClassSchema* member : schema->family) family.push_back({member->short_name, member});
  return family;
}

absl::StatusOr<Classes::Named> Classes::Resolve(std::string_view name) const {
  if (schema_ == nullptr || name == kCallClass) return Named{std::string(name)};
  LRD_ASSIGN_OR_RETURN(const ClassSchema* found, schema_->Find(name));
  return Named{found->short_name, found};
}

absl::StatusOr<uint32_t> Classes::Publish(std::string_view name, Order order) {
  LRD_ASSIGN_OR_RETURN(const Named named, Resolve(name));
  const bool by_model =
      order == Order::kTimestamp && !engine_.parts().config.regulating && named.schema != nullptr;
  return engine_.Publish(named.name, order == Order::kTimestamp,
                         by_model ? named.schema->best_effort : order == Order::kBestEffort);
}

absl::Status Classes::Subscribe(std::string_view name, std::optional<std::string> region,
                                Dispatcher::Callback on_message, Dispatcher::Callback on_remove) {
  LRD_ASSIGN_OR_RETURN(const Named named, Resolve(name));
  if (wishes_.contains(named.name))
    return absl::AlreadyExistsError(
        absl::StrCat("this federate already subscribes to '", name, "'"));
  wishes_[named.name] = {dispatcher_.Keep({std::string(name), named.schema, std::move(on_message),
                                           std::move(on_remove)}),
                         std::move(region)};
  absl::Status status = Reconcile(named, nullptr);
  if (!status.ok()) wishes_.erase(named.name);
  return status;
}

absl::Status Classes::Unsubscribe(std::string_view name) {
  LRD_ASSIGN_OR_RETURN(const Named named, Resolve(name));
  const auto wish = wishes_.extract(named.name);
  if (!wish)
    return absl::NotFoundError(absl::StrCat("this federate does not subscribe to '", name, "'"));
  dispatcher_.Retire(wish.mapped().handler);
  return Reconcile(named, wish.mapped().handler);
}

absl::Status Classes::MoveRegion(std::string_view name, std::string_view region) {
  LRD_ASSIGN_OR_RETURN(const Named named, Resolve(name));
  const auto wish = wishes_.find(named.name);
  if (wish == wishes_.end() || !wish->second.region)
    return absl::NotFoundError(
        absl::StrCat("this federate does not subscribe to '", name, "' with a region"));
  wish->second.region = region;
  for (const Named& member : named.Family()) {
    if (NearestWish(member) == &wish->second) engine_.MoveRegion(member.name, region);
  }
  return absl::OkStatus();
}

const Classes::Wish* Classes::NearestWish(const Named& named) const {
  const auto wish = wishes_.find(named.name);
  if (wish != wishes_.end()) return &wish->second;
  const ClassSchema* parent = named.schema == nullptr ? nullptr : named.schema->parent;
  return parent == nullptr ? nullptr : NearestWish({parent->short_name, parent});
}

absl::Status Classes::Reconcile(const Named& head, const Dispatcher::Handler* dropped) {
  for (const Named& member : head.Family()) {
    const Wish* wish = NearestWish(member);
    const auto feed = feeds_.find(member.name);
    const bool fed = feed != feeds_.end();
    if (fed && feed->second.handler == dropped)
      dispatcher_.Route(feed->second.subscription, nullptr);
    if (wish == nullptr) {
      feeds_.erase(member.name);
      LRD_RETURN_IF_ERROR(engine_.Unsubscribe(member.name).status());
    } else if (!fed || feed->second.handler != wish->handler) {
      LRD_ASSIGN_OR_RETURN(const uint32_t id, fed ? engine_.Resubscribe(member.name, wish->region)
                                                  : engine_.Subscribe(member.name, wish->region));
      feeds_[member.name] = {id, wish->handler};
      dispatcher_.Route(id, wish->handler);
    }
  }
  return absl::OkStatus();
}

const ClassSchema* Classes::SchemaOf(uint32_t class_id) {
  const core::Publisher::Class* published = engine_.parts().publisher.Find(class_id);
  if (published == nullptr) return nullptr;
  if (class_id >= published_.size()) published_.resize(class_id + 1);
  if (published_[class_id] == nullptr)
    published_[class_id] = schema_->Find(published->name).value_or(nullptr);
  return published_[class_id];
}

absl::StatusOr<Fields> Classes::Encode(uint32_t class_id, bool object, Fields fields) {
  const ClassSchema* schema = SchemaOf(class_id);
  if (schema == nullptr) return fields;  // The outbox says what is wrong.
  if (schema->is_object != object) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", schema->short_name,
                     object ? "' is a class of interactions, which are sent and not registered"
                            : "' is a class of objects, which are registered and not sent"));
  }
  LRD_RETURN_IF_ERROR(schema->Encode(fields, encoded_));
  return encoded_.fields();
}

absl::Status Classes::CheckAttributes(ObjectId object, const Attributes& attributes) {
  if (schema_ == nullptr) return absl::OkStatus();
  const core::Outbox::Object* owned = engine_.outbox().Find(object);
  const std::string* discovered = engine_.parts().subscriber.ClassOf(object);
  const ClassSchema* schema = owned != nullptr        ? SchemaOf(owned->class_id)
                              : discovered != nullptr ? schema_->Find(*discovered).value_or(nullptr)
                                                      : nullptr;
  for (const std::string& attribute : attributes) {
    if (schema != nullptr) LRD_RETURN_IF_ERROR(schema->CheckMember(attribute));
  }
  return absl::OkStatus();
}

}  // namespace lrd::sdk
