// Messages for tests, as a subscriber with no object model gets them.

#ifndef LRD_CLI_MONITOR_TEST_MESSAGES_H_
#define LRD_CLI_MONITOR_TEST_MESSAGES_H_

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "lrd/message.h"
#include "net/bytes.h"

namespace lrd::monitor {

// Stands in for one federate. An object's id is a hash of its name.
class TestSender {
 public:
  explicit TestSender(std::function<void(const Message&)> deliver) : deliver_(std::move(deliver)) {}

  void Send(std::string_view class_name, Fields fields) {
    Deliver(Message::Kind::kInteraction, class_name, "", fields);
  }
  void Register(std::string_view class_name, std::string_view object, Fields fields) {
    Deliver(Message::Kind::kDiscover, class_name, object, fields);
  }
  void Update(std::string_view class_name, std::string_view object, Fields fields) {
    Deliver(Message::Kind::kUpdate, class_name, object, fields);
  }
  void Remove(std::string_view class_name, std::string_view object) {
    Deliver(Message::Kind::kRemove, class_name, object, {});
  }

  static ObjectId IdOf(std::string_view object) { return std::hash<std::string_view>()(object); }

  std::string name = "model";
  Time time{0};

 private:
  void Deliver(Message::Kind kind, std::string_view class_name, std::string_view object,
               Fields fields) {
    std::string encoded;
    for (const Field& field : fields) {
      std::string bytes(field.name().size() + field.layout().size() + field.bytes().size() + 32, 0);
      net::ByteWriter out(bytes.data());
      out.String(field.name());
      out.Fixed(field.type());
      if (field.type() == ValueType::kArray) out.String(field.layout());
      IsNumber(field.type()) ? out.Bytes(field.bytes()) : out.String(field.bytes());
      encoded.append(bytes, 0, out.size());
    }
    deliver_({.kind = kind,
              .class_name = class_name,
              .sender = name,
              .timestamped = true,
              .time = time,
              .object = IdOf(object),
              .object_name = object,
              .encoded = encoded});
  }

  std::function<void(const Message&)> deliver_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_TEST_MESSAGES_H_
