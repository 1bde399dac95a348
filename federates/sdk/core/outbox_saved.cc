// The outbox in a checkpoint.

#include "federates/sdk/core/outbox.h"
#include "federates/sdk/core/protos.h"

namespace lrd::core {

void Outbox::Save(v1::SavedOutbox& saved) const {
  for (const Stored& stored : unstamped_)
    *saved.add_unstamped() = ToProto(stored.event, stored.payload);
  for (const auto& [tag, stored] : held_) *saved.add_held() = ToProto(stored.event, stored.payload);
  objects_.ForEach([&](uint64_t id, const Object& object) {
    v1::SavedOutbox::Object& entry = *saved.add_objects();
    entry.set_id(id);
    entry.set_class_id(object.class_id);
    entry.set_adopted(object.adopted);
    *entry.mutable_born() = ToProto(object.born);
    *entry.mutable_last() = ToProto(object.last);
  });
  for (const auto& [id, share] : shares_) {
    v1::SavedOutbox::Share& entry = *saved.add_shares();
    entry.set_id(id);
    entry.set_lender(share.lender);
    entry.set_object_name(share.object_name);
    for (const auto& [attribute, holder] : share.loans) {
      v1::SavedOutbox::Share::Loan& loan = *entry.add_loans();
      loan.set_attribute(attribute);
      loan.set_holder(holder);
    }
    entry.mutable_offered()->Assign(share.offered.begin(), share.offered.end());
    entry.set_offered_whole(share.offered_whole);
    entry.mutable_askers()->Assign(share.askers.begin(), share.askers.end());
  }
  for (const auto& [id, tag] : dying_) (*saved.mutable_dying())[id] = ToProto(tag);
  saved.mutable_given()->Assign(given_.begin(), given_.end());
  saved.set_unnamed_objects(unnamed_objects_);
  saved.set_id_prefix(id_prefix_);
}

void Outbox::Load(const v1::SavedOutbox& saved) {
  const auto load = [&](const v1::SavedEvent& entry) {
    Stored stored{EventOf(entry), entry.payload()};
    stored_bytes_ += stored.size();
    return stored;
  };
  for (const v1::SavedEvent& entry : saved.unstamped()) unstamped_.push_back(load(entry));
  for (const v1::SavedEvent& entry : saved.held())
    held_.emplace(FromProto(entry.tag()), load(entry));
  for (const v1::SavedOutbox::Object& entry : saved.objects())
    objects_.Add(entry.id(), {entry.class_id(), entry.adopted(), FromProto(entry.born()),
                              FromProto(entry.last())});
  for (const v1::SavedOutbox::Share& entry : saved.shares()) {
    Share& share =
        shares_[entry.id()] = {.lender = entry.lender(),
                               .object_name = entry.object_name(),
                               .offered = {entry.offered().begin(), entry.offered().end()},
                               .offered_whole = entry.offered_whole(),
                               .askers = {entry.askers().begin(), entry.askers().end()}};
    for (const v1::SavedOutbox::Share::Loan& loan : entry.loans())
      share.loans[loan.attribute()] = loan.holder();
  }
  for (const auto& [id, tag] : saved.dying()) dying_[id] = FromProto(tag);
  given_ = {saved.given().begin(), saved.given().end()};
  unnamed_objects_ = saved.unnamed_objects();
  id_prefix_ = saved.id_prefix();
  repeated_registrations_ = 0;
}

}  // namespace lrd::core
