#ifndef LRD_FEDERATES_SDK_CHECKPOINTER_H_
#define LRD_FEDERATES_SDK_CHECKPOINTER_H_

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "federates/sdk/dispatcher.h"
#include "federates/sdk/session.h"
#include "proto/saved.pb.h"

namespace lrd::sdk {

// The model's side of a checkpoint: it gathers the federate's state when the engine's Saver calls
// for it, and hands it in. Only for the model's thread, with the driver's lock unless noted.
class Checkpointer {
 public:
  Checkpointer(Session* session, Dispatcher* dispatcher, const v1::Outcome* outcome);

  // Without the lock.
  void SetCallbacks(std::function<std::string()> save,
                    const std::function<void(std::string_view)>& restore);
  // Call before joining. Fails if the run needs what the model has not set up.
  absl::Status EndSetUp();
  void set_synchronizing(bool synchronizing);

  bool has_work() const { return saver_.wants_state() || saver_.has_report(); }
  // Call between two batches of callbacks.
  void Attend(Driver::Lock& lock, model::Tag now, bool stepped);

 private:
  Session& session_;
  Dispatcher& dispatcher_;
  core::Saver& saver_;
  const v1::Outcome& outcome_;
  std::function<std::string()> save_;
  bool set_up_ = false;
  v1::SavedFederate state_;  // Until its round has ended.
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_CHECKPOINTER_H_
