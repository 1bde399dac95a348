#include "cli/monitor/monitor.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/monitor/http.h"
#include "cli/monitor/live.h"
#include "cli/monitor/playback.h"
#include "cli/monitor/site.h"
#include "net/status.h"

namespace lrd::cli {

struct Monitor::Parts {
  explicit Parts(std::unique_ptr<monitor::Source> shown)
      : source(std::move(shown)), site(source.get()) {}

  static absl::StatusOr<std::unique_ptr<Monitor>> Serve(std::unique_ptr<monitor::Source> source,
                                                        uint16_t port) {
    auto parts = std::make_unique<Parts>(std::move(source));
    const monitor::Site& site = parts->site;
    LRD_ASSIGN_OR_RETURN(parts->server,
                         monitor::HttpServer::Start(port, monitor::Site::SecurityHeaders(),
                                                    [&site](const monitor::Request& request) {
                                                      return site.Answer(request);
                                                    }));
    parts->url = absl::StrCat("http://127.0.0.1:", parts->server->port(), site.root());
    return std::unique_ptr<Monitor>(new Monitor(std::move(parts)));
  }

  const std::unique_ptr<monitor::Source> source;
  const monitor::Site site;
  std::unique_ptr<monitor::HttpServer> server;
  std::string url;
};

Monitor::Monitor(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Monitor::~Monitor() = default;

absl::StatusOr<std::unique_ptr<Monitor>> Monitor::Watch(const Whereabouts& where,
                                                        const std::string& federation,
                                                        uint16_t port) {
  LRD_ASSIGN_OR_RETURN(auto live, monitor::Live::Start(where, federation));
  return Parts::Serve(std::move(live), port);
}

absl::StatusOr<std::unique_ptr<Monitor>> Monitor::Play(const std::string& recording,
                                                       uint16_t port) {
  LRD_ASSIGN_OR_RETURN(auto playback, monitor::Playback::Open(recording));
  return Parts::Serve(std::move(playback), port);
}

const std::string& Monitor::url() const { return parts_->url; }

}  // namespace lrd::cli
