#include "services/node/reporter.h"

#include "model/text.h"
#include "proto/client.h"

namespace lrd::services {
namespace {

constexpr size_t kMaxBatchBytes = 1 << 20;
constexpr size_t kMaxQueuedBytes = 64 << 20;

size_t SizeOf(const v1::Line& line) { return sizeof line + line.text().size(); }

}  // namespace

Reporter::Reporter(rpc::Client* client, std::string node)
    : client_(*client), node_(std::move(node)), thread_(std::bind_front(&Reporter::Run, this)) {}

Supervisor::Listener Reporter::ListenerFor(const std::string& federation) {
  using Process = Supervisor::Process;
  using Report = v1::ProcessReport;
  return {
      .on_line = [this, federation](const Process& p,
                                    std::string_view line) { OnLine(federation, p.name, line); },
      .on_exit =
          [this, federation](const Process& p, const std::string& failure) {
            OnEvent(federation, p, Report::EVENT_EXITED, failure);
          },
      .on_suspension =
          [this, federation](const Process& p, bool suspended) {
            OnEvent(federation, p, suspended ? Report::EVENT_SUSPENDED : Report::EVENT_CONTINUED,
                    "");
          }};
}

void Reporter::OnLine(const std::string& federation, const std::string& name,
                      std::string_view text) {
  const std::lock_guard lock(mutex_);
  const bool full = bytes_ > kMaxQueuedBytes;
  if (std::exchange(dropping_, full) && full) return;
  auto* batch = queue_.empty() ? nullptr : std::get_if<v1::OutputReport>(&queue_.back());
  if (batch == nullptr || batch->federation() != federation || batch_bytes_ > kMaxBatchBytes) {
    batch = &queue_.emplace_back().emplace<v1::OutputReport>();
    batch->set_federation(federation);
    batch->set_node(node_);
    batch->set_serial(++serial_);
    batch_bytes_ = 0;
  }
  v1::Line& line = *batch->add_lines();
  line.set_name(full ? "" : name);
  line.set_text(full ? "a node has dropped output, which the services did not take in time" : text);
  bytes_ += SizeOf(line);
  batch_bytes_ += SizeOf(line);
  queued_.notify_one();
}

void Reporter::OnEvent(const std::string& federation, const Supervisor::Process& process,
                       v1::ProcessReport::Event event, const std::string& failure) {
  const std::lock_guard lock(mutex_);
  v1::ProcessReport& report = queue_.emplace_back().emplace<v1::ProcessReport>();
  report.set_federation(federation);
  report.set_name(process.name);
  report.set_incarnation(process.incarnation);
  report.set_event(event);
  report.set_failure(model::AsUtf8(failure));
  report.set_node(node_);
  queued_.notify_one();
}

bool Reporter::IsIdle() {
  const std::lock_guard lock(mutex_);
  return queue_.empty() && !calling_;
}

void Reporter::Run(const std::stop_token& stop) {
  for (std::unique_lock lock(mutex_); queued_.wait(lock, stop, [&] { return !queue_.empty(); });
       calling_ = false) {
    const auto report = std::move(queue_.front());
    queue_.pop_front();
    calling_ = true;
    lock.unlock();
    size_t sent = 0;
    if (const auto* output = std::get_if<v1::OutputReport>(&report)) {
      client_.Call(&rpc::TaskGroups::ReportOutput, *output).IgnoreError();
      for (const v1::Line& line : output->lines()) sent += SizeOf(line);
    } else {
      client_.Call(&rpc::TaskGroups::ReportProcess, std::get<v1::ProcessReport>(report))
          .IgnoreError();
    }
    lock.lock();
    bytes_ -= sent;
  }
}

}  // namespace lrd::services
