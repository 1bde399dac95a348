#ifndef LRD_FEDERATES_SDK_CLASSES_H_
#define LRD_FEDERATES_SDK_CLASSES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "federates/sdk/core/engine.h"
#include "federates/sdk/dispatcher.h"
#include "federates/sdk/schema.h"
#include "lrd/federate.h"

namespace lrd::sdk {

// The classes that the model declares, as the engine's. The engine knows no object model: with one,
// a subscription is to each subclass too, and goes to the callbacks of the nearest class that the
// model has named. Needs the driver's lock.
class Classes {
 public:
  // `schema` is null if the run has no object model.
  Classes(const Schema* schema, core::Engine* engine, Dispatcher* dispatcher)
      : schema_(schema), engine_(*engine), dispatcher_(*dispatcher) {}

  absl::StatusOr<uint32_t> Publish(std::string_view name, Order order);
  absl::Status Subscribe(std::string_view name, std::optional<std::string> region,
                         Dispatcher::Callback on_message, Dispatcher::Callback on_remove);
  absl::Status MoveRegion(std::string_view name, std::string_view region);
  absl::Status Unsubscribe(std::string_view name);

  bool has_schema() const { return schema_ != nullptr; }
  // Only with a schema: the fields as they travel, until the next call.
  absl::StatusOr<Fields> Encode(uint32_t class_id, bool object, Fields fields);
  // Fails if the object's class is known, and lacks one of them.
  absl::Status CheckAttributes(ObjectId object, const Attributes& attributes);

 private:
  struct Wish {
    Dispatcher::Handler* handler = nullptr;
    std::optional<std::string> region;
  };
  struct Feed {
    uint32_t subscription = 0;
    const Dispatcher::Handler* handler = nullptr;
  };
  // Without an object model, `schema` is null and the class has no relatives.
  struct Named {
    std::string name;  // The engine's.
    const ClassSchema* schema = nullptr;

    std::vector<Named> Family() const;
  };

  absl::StatusOr<Named> Resolve(std::string_view name) const;
  // Null if there is no such class.
  const ClassSchema* SchemaOf(uint32_t class_id);
  const Wish* NearestWish(const Named& named) const;
  // Makes the engine's subscriptions to the family what the wishes call for. `dropped` gets no
  // more.
  absl::Status Reconcile(const Named& head, const Dispatcher::Handler* dropped);

  const Schema* schema_;
  core::Engine& engine_;
  Dispatcher& dispatcher_;
  std::map<std::string, Wish> wishes_;
  std::map<std::string, Feed> feeds_;
  std::vector<const ClassSchema*> published_;  // By id, as far as they have been looked up.
  EncodedFields encoded_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_CLASSES_H_
