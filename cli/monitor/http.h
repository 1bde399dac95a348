// A small HTTP server on loopback. It keeps cpp-httplib, which is slow to compile, in one file.

#ifndef LRD_CLI_MONITOR_HTTP_H_
#define LRD_CLI_MONITOR_HTTP_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace httplib {
class Server;
}

namespace lrd::monitor {

struct Request {
  std::string method;
  std::string path;
  std::string host;
  std::string origin;  // Empty if the browser has sent none.
  std::map<std::string, std::string, std::less<>> parameters;
};

struct Response {
  int status = 200;
  std::string type;
  std::string body;
};

class HttpServer {
 public:
  using Handler = std::function<Response(const Request&)>;
  using Headers = std::vector<std::pair<std::string, std::string>>;

  // Listens on 127.0.0.1 alone. `handler` gets every request, on several threads, and every
  // response has `headers`.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(uint16_t port, const Headers& headers,
                                                           Handler handler);
  // Waits for the handlers that are running.
  ~HttpServer();

  uint16_t port() const { return port_; }

 private:
  HttpServer();

  const std::unique_ptr<httplib::Server> server_;
  uint16_t port_ = 0;
  std::jthread listener_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_HTTP_H_
