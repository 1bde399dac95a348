// Reading a recording.

#ifndef LRD_FEDERATES_RECORDER_RECORDING_H_
#define LRD_FEDERATES_RECORDER_RECORDING_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "federates/sdk/call.h"
#include "federates/sdk/schema.h"
#include "lrd/message.h"
#include "model/fom_file.h"
#include "net/sqlite.h"
#include "proto/task_group.pb.h"

namespace lrd::recorder {

// One call of one federate. It lasts until the next is read.
//
// When a federate resigns or is lost, the objects that it was the last to register or be given go
// with it, unless its terms say that it bequeaths them. There is no kRemove for those.
struct Event {
  using Kind = sdk::Call::Kind;

  bool is_message() const { return call.kind <= Kind::kRemove; }

  sdk::Call call;
  bool by_clock = false;  // Its sender had no time of its own, so its time does not repeat.
  // As a subscriber to its own class would get it, and always with the object's name. Unless
  // is_message(), it has only the sender, the time, the class, the object and any region.
  Message message;
};

// "interaction", "register", "update" and so on.
std::string_view KindName(Event::Kind kind);

bool IsRecording(const std::string& path);

// For one thread at a time. It may be of a run that crashed, or that is still going; it then shows
// what had been written when it was opened.
class Recording {
 public:
  // One incarnation of a federate.
  struct Member {
    std::string name;
    uint32_t incarnation = 1;
    bool regulating = false;
    bool constrained = false;
    bool gone = false;  // Its calls end with its resignation or its loss.
    bool resigned = false;
    Time last{0};  // Of its last call.
  };

  class Reader {
   public:
    // Null at the end.
    absl::StatusOr<const Event*> Next();

   private:
    friend class Recording;
    struct Object {
      std::string name;
      std::string_view class_name;
    };

    Reader(const Recording* recording, net::Statement rows)
        : recording_(recording), rows_(std::move(rows)) {}

    const Recording* recording_;
    net::Statement rows_;
    absl::flat_hash_map<ObjectId, Object> objects_;
    Event event_;
  };

  static absl::StatusOr<std::unique_ptr<Recording>> Open(const std::string& path);

  const std::string& path() const { return path_; }
  // The settings and the roster.
  const v1::Task& task() const { return task_; }
  const std::vector<model::FomModule>& modules() const { return modules_; }
  // Null if the run had no object model.
  const sdk::Schema* schema() const { return schema_.get(); }
  // By id.
  const std::map<int64_t, Member>& members() const { return members_; }
  // Whether it ends with the run: no federate was cut short by a failure, or is still going.
  bool is_whole() const;
  std::vector<std::string> ClassNames() const;

  // The events, in the order of their delivery: by tag, the sender's name, and its own order. Those
  // in receive order stand at their sender's time.
  absl::StatusOr<Reader> ReadEvents();
  // Stops early if `visit` returns false.
  absl::Status ForEachEvent(absl::FunctionRef<bool(const Event&)> visit);
  // All the calls of one member, in the order in which it made them. The objects of
  // others have their ids for names.
  absl::StatusOr<Reader> ReadCalls(int64_t member);

 private:
  struct Class {
    std::string name;
    const ClassSchema* schema = nullptr;
  };

  Recording(std::string path, net::Database database)
      : path_(std::move(path)), database_(std::move(database)) {}

  absl::Status Load();
  absl::Status ForEachRow(const std::string& sql,
                          absl::FunctionRef<void(const net::Statement&)> visit);
  absl::Status Explain(const absl::Status& error) const;

  std::string path_;
  net::Database database_;
  v1::Task task_;
  std::vector<model::FomModule> modules_;
  std::unique_ptr<sdk::Schema> schema_;
  std::map<int64_t, Member> members_;
  std::map<int64_t, Class> classes_ = {{0, {}}};
};

}  // namespace lrd::recorder

#endif  // LRD_FEDERATES_RECORDER_RECORDING_H_
