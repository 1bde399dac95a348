#include "cli/monitor/tape.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ranges>
#include <utility>

#include "net/bytes.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::monitor {
namespace {

// A block is its size and then its entries. Each is this, and then four strings. Only this process
// ever reads the file, so it can hold a pointer.
struct Head {
  Time time;
  ObjectId object;
  const ClassSchema* schema;
  Message::Kind kind;
  uint32_t departure;
};
using BlockSize = uint64_t;

void Apply(const Message& message, bool departure, Scene& scene) {
  if (departure) return scene.OnDeparture({.name = message.sender, .time = message.time});
  scene.OnMessage(message);
}

template <typename Transfer, typename Byte>
absl::Status TransferAll(Transfer transfer, int fd, Byte* bytes, size_t size, uint64_t offset) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = transfer(fd, bytes + done, size - done, offset + done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0)
      return absl::ErrnoToStatus(count < 0 ? errno : EIO, "the playback's temporary file failed");
    done += count;
  }
  return absl::OkStatus();
}

}  // namespace

Tape::Tape(Limits limits, net::Descriptor file)
    : limits_(limits),
      file_(std::move(file)),
      block_(sizeof(BlockSize), '\0'),
      keyframes_{{std::make_shared<Scene>()}} {}

absl::StatusOr<std::unique_ptr<Tape>> Tape::Create(Limits limits) {
  absl::Status status;
  // /tmp is the last choice, since it is often memory.
  for (const std::string& folder :
       {net::Environment("TMPDIR"), std::string("/var/tmp"), std::string("/tmp")}) {
    if (folder.empty()) continue;
    std::string path = folder + "/lrd-playback-XXXXXX";
    net::Descriptor file(mkostemp(path.data(), O_CLOEXEC));
    if (file.valid() && unlink(path.c_str()) == 0)
      return std::unique_ptr<Tape>(new Tape(limits, std::move(file)));
    status.Update(absl::ErrnoToStatus(errno, "cannot make a temporary file in " + folder));
  }
  return status;
}

absl::Status Tape::Append(const Message& message) {
  Message timed = message;
  timed.timestamped = true;
  return Write(timed, /*departure=*/false);
}

absl::Status Tape::AppendDeparture(std::string_view name, Time time) {
  return Write({.sender = name, .timestamped = true, .time = time}, /*departure=*/true);
}

absl::Status Tape::Write(const Message& message, bool departure) {
  newest_.AdvanceTo(message.time);
  Apply(message, departure, newest_);
  const std::string_view strings[] = {message.class_name, message.sender, message.object_name,
                                      message.encoded};
  size_t most = sizeof(Head);
  for (const std::string_view each : strings) most += net::kMaxVarintSize + each.size();
  const size_t used = block_.size();
  block_.resize(used + most);
  net::ByteWriter out(block_.data() + used);
  out.Fixed(Head{message.time, message.object, message.schema, message.kind, departure});
  for (const std::string_view each : strings) out.String(each);
  block_.resize(used + out.size());
  return block_.size() < limits_.block_size ? absl::OkStatus() : Flush();
}

absl::Status Tape::Flush() {
  const BlockSize size = block_.size() - sizeof size;
  if (size == 0) return absl::OkStatus();
  std::memcpy(block_.data(), &size, sizeof size);
  LRD_RETURN_IF_ERROR(TransferAll(pwrite, file_.get(), block_.data(), block_.size(), size_));
  {
    const std::lock_guard lock(index_mutex_);
    size_ += block_.size();
  }
  block_.resize(sizeof size);
  if (++unkept_ >= spacing_) AddKeyframe();
  return absl::OkStatus();
}

void Tape::AddKeyframe() {
  unkept_ = 0;
  // Only this thread changes them, so it can work on a copy while others seek.
  std::vector<Keyframe> kept = keyframes_;
  kept.push_back({std::make_shared<Scene>(newest_), size_, newest_.EstimateSize()});
  for (size_t bytes = keyframe_bytes() + kept.back().size; bytes > limits_.keyframe_bytes;) {
    bytes = 0;
    for (size_t i = 0; 2 * i < kept.size(); ++i) bytes += (kept[i] = kept[2 * i]).size;
    // The newest was dropped too, so the next is due half of the new spacing from here.
    if (kept.size() % 2 == 0) unkept_ += spacing_;
    kept.resize((kept.size() + 1) / 2);
    spacing_ *= 2;
  }
  const std::lock_guard lock(index_mutex_);
  keyframes_.swap(kept);
}

size_t Tape::keyframe_bytes() const {
  const std::lock_guard lock(index_mutex_);
  size_t bytes = 0;
  for (const Keyframe& keyframe : keyframes_) bytes += keyframe.size;
  return bytes;
}

absl::Status Tape::Look(Time time, absl::FunctionRef<void(const Scene&)> look) {
  const std::lock_guard looking(cursor_mutex_);
  std::unique_lock lock(index_mutex_);
  const uint64_t end = size_;
  const Keyframe nearest = *std::prev(
      std::ranges::upper_bound(keyframes_ | std::views::drop(1), time, {},
                               [](const Keyframe& keyframe) { return keyframe.scene->time(); }));
  lock.unlock();
  // A copy costs about as much as playing a tenth of its size.
  if (cursor_.scene.time() > time || cursor_.offset + nearest.size / 10 < nearest.offset)
    cursor_ = {*nearest.scene, nearest.offset};
  absl::Status status = Play(time, end);
  cursor_.scene.AdvanceTo(time);
  look(cursor_.scene);
  return status;
}

absl::Status Tape::Play(Time time, uint64_t end) {
  for (;;) {
    if (cursor_.played == cursor_.block.size()) {
      if (cursor_.offset == end) return absl::OkStatus();
      BlockSize size = 0;
      LRD_RETURN_IF_ERROR(TransferAll(pread, file_.get(), reinterpret_cast<char*>(&size),
                                      sizeof size, cursor_.offset));
      cursor_.block.resize(cursor_.played = size);
      LRD_RETURN_IF_ERROR(TransferAll(pread, file_.get(), cursor_.block.data(), size,
                                      cursor_.offset + sizeof size));
      cursor_.offset += sizeof size + size;
      cursor_.played = 0;
    }
    net::ByteReader in(std::string_view(cursor_.block).substr(cursor_.played));
    const auto head = in.Fixed<Head>();
    if (head.time > time) return absl::OkStatus();
    const Message message{.kind = head.kind,
                          .class_name = in.String(),
                          .sender = in.String(),
                          .timestamped = true,
                          .time = head.time,
                          .object = head.object,
                          .object_name = in.String(),
                          .encoded = in.String(),
                          .schema = head.schema};
    Apply(message, head.departure != 0, cursor_.scene);
    cursor_.played = cursor_.block.size() - in.rest().size();
  }
}

}  // namespace lrd::monitor
