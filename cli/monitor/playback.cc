#include "cli/monitor/playback.h"

#include <algorithm>
#include <utility>

#include "cli/monitor/transcriber.h"
#include "net/status.h"

namespace lrd::monitor {
namespace {

using cli::Json;

constexpr uint64_t kEventsForEachNotice = 1 << 16;

}  // namespace

Playback::Outline::Bucket& Playback::Outline::BucketAt(Time time) {
  // In whole steps, or a steady stream would seem to come and go.
  if (time > begin && !std::exchange(has_stepped, true)) bucket_width = time - begin;
  while (std::cmp_greater_equal((time - begin) / bucket_width, buckets.size())) {
    const auto narrow = std::exchange(buckets, {});
    for (size_t i = 0; i < narrow.size(); ++i) {
      buckets[i / 2].messages += narrow[i].messages;
      buckets[i / 2].bytes += narrow[i].bytes;
      buckets[i / 2].engagements += narrow[i].engagements;
    }
    bucket_width *= 2;
  }
  return buckets[(time - begin) / bucket_width];
}

absl::StatusOr<std::unique_ptr<Playback>> Playback::Open(const std::string& path) {
  LRD_ASSIGN_OR_RETURN(auto recording, recorder::Recording::Open(path));
  LRD_ASSIGN_OR_RETURN(auto tape, Tape::Create({}));
  return std::unique_ptr<Playback>(new Playback(std::move(recording), std::move(tape)));
}

Playback::Playback(std::unique_ptr<recorder::Recording> recording, std::unique_ptr<Tape> tape)
    : recording_(std::move(recording)),
      tape_(std::move(tape)),
      loader_([this](const std::stop_token& stop) {
        Outline outline;
        absl::Status status = Load(stop, outline);
        status.Update(tape_->Flush());
        outline.trouble = status.message();
        outline.loading = false;
        const std::lock_guard lock(mutex_);
        outline_ = std::move(outline);
      }) {}

absl::Status Playback::Load(const std::stop_token& stop, Outline& outline) {
  const v1::Settings& settings = recording_->task().settings();
  const Time until = settings.has_until_ns() ? Time(settings.until_ns()) : kForever;
  const bool restored = std::ranges::any_of(recording_->task().roster(), &v1::Role::has_saved);
  Transcriber transcriber(recording_->task(), tape_.get());
  LRD_ASSIGN_OR_RETURN(recorder::Recording::Reader reader, recording_->ReadEvents());
  for (uint64_t count = 0; !stop.stop_requested(); ++count) {
    LRD_ASSIGN_OR_RETURN(const recorder::Event* event, reader.Next());
    if (event == nullptr) break;
    const Message& message = event->message;
    if (message.time != kForever)
      outline.end = std::max(outline.end, std::min(message.time, until));
    // What lands after the end was never delivered.
    if (message.time > until) break;
    if (count == 0 && restored) outline.begin = outline.end;
    if (event->call.kind == recorder::Event::Kind::kLost)
      outline.lost[std::string(message.sender)] = outline.end;

    const uint64_t engagements = tape_->newest().engagements().count();
    LRD_RETURN_IF_ERROR(transcriber.OnEvent(*event, outline.end));
    Outline::Bucket& bucket = outline.BucketAt(outline.end);
    bucket.messages += event->is_message() ? 1 : 0;
    bucket.bytes += message.encoded.size();
    bucket.engagements += tape_->newest().engagements().count() - engagements;
    if (count % kEventsForEachNotice != 0) continue;
    LRD_RETURN_IF_ERROR(tape_->Flush());
    const std::lock_guard lock(mutex_);
    outline_ = outline;
  }
  outline.BucketAt(outline.end);
  return absl::OkStatus();
}

Playback::Outline Playback::outline() {
  const std::lock_guard lock(mutex_);
  return outline_;
}

void Playback::Look(const Focus& focus, absl::FunctionRef<void(const Scene&)> look) {
  std::unique_lock lock(mutex_);
  const Time time = std::clamp(focus.time, outline_.begin, outline_.end);
  lock.unlock();
  const absl::Status status = tape_->Look(time, look);
  lock.lock();
  if (!status.ok()) outline_.trouble = status.message();
}

Json Playback::DescribeFederates(const Scene& scene, const Outline& outline) const {
  std::map<std::string_view, const recorder::Recording::Member*> newest;
  for (const auto& [id, member] : recording_->members()) newest[member.name] = &member;
  std::map<std::string_view, Scene::Sender> senders;
  for (const Scene::Sender& sender : scene.senders()) senders[sender.name] = sender;
  Json federates = Json::array();
  for (const auto& [name, member] : newest) {
    const Time last = std::min(member->last, outline.loading ? kForever : outline.end);
    const auto lost = outline.lost.find(member->name);
    const char* status = scene.time() < last                                  ? "running"
                         : !member->gone                                      ? "stopped"
                         : lost != outline.lost.end() && lost->second >= last ? "lost"
                                                                              : "finished";
    federates.push_back({{"name", name},
                         {"status", status},
                         {"time_ns", std::clamp(last, Time(0), scene.time()).count()},
                         {"messages", senders[name].messages},
                         {"bytes", senders[name].bytes}});
  }
  return federates;
}

Json Playback::Describe(const Focus& focus) {
  const Outline read = outline();
  Json activity = Json::array();
  for (const Outline::Bucket& bucket : read.buckets) {
    if (std::ssize(activity) > (read.end - read.begin) / read.bucket_width) break;
    activity.push_back({{"messages", bucket.messages},
                        {"bytes", bucket.bytes},
                        {"engagements", bucket.engagements}});
  }
  Json run = {{"id", recording_->path()},
              {"name", recording_->task().name()},
              {"seed", std::to_string(recording_->task().settings().seed())},
              {"loading", read.loading},
              {"begin_ns", read.begin.count()},
              {"end_ns", read.end.count()},
              {"bucket_ns", read.bucket_width.count()},
              {"activity", activity}};
  Look(focus, [&](const Scene& scene) { run["federates"] = DescribeFederates(scene, read); });
  return {{"mode", "replay"}, {"run", run}, {"trouble", read.trouble}};
}

absl::Status Playback::ChangePace(const Focus&, const PaceChange&) {
  return absl::FailedPreconditionError("a recording has no pace");
}

}  // namespace lrd::monitor
