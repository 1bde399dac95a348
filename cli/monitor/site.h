// Answers the page's requests, and refuses everybody else's. All paths are under /TOKEN/:
//
//   GET  (nothing), *.js, *.css   the page
//   GET  api/status               Source::Describe()
//   GET  api/frame                frame.h; takes space, left, bottom, right, top, selected and rate
//   GET  api/objects              object_table.h; takes class, search, sort, descending, first
//                                 and count
//   GET  api/object               takes serial
//   POST api/pace                 takes paused or rate
//
// Those under api/ take `task` or `time_ns` for their Focus, and give an error as plain text.

#ifndef LRD_CLI_MONITOR_SITE_H_
#define LRD_CLI_MONITOR_SITE_H_

#include <string>
#include <string_view>

#include "cli/monitor/http.h"
#include "cli/monitor/source.h"

namespace lrd::monitor {

// Thread-safe.
class Site {
 public:
  // Makes a new token. `source` must outlive it.
  explicit Site(Source* source);

  // For every response. They let the page load nothing but its own files, and run no other script.
  static HttpServer::Headers SecurityHeaders();

  Response Answer(const Request& request) const;

  // "/TOKEN/".
  const std::string& root() const { return root_; }

 private:
  Response Get(std::string_view path, const Request& request) const;
  Response ChangePace(const Request& request) const;

  Source& source_;
  const std::string root_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_SITE_H_
