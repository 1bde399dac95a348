#include "cli/monitor/http.h"

// A browser's idle connections each have a thread, which looks this often for the server's end.
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 100000
#define CPPHTTPLIB_LISTEN_BACKLOG 64
#include <httplib.h>

#include <cerrno>
#include <chrono>

#include "absl/strings/str_cat.h"

namespace lrd::monitor {
namespace {

constexpr char kLoopback[] = "127.0.0.1";
constexpr size_t kThreads = 12;  // A browser opens up to six connections at once.
constexpr size_t kMostThreads = 64;
constexpr size_t kLargestBody = 1024;

}  // namespace

HttpServer::HttpServer() : server_(std::make_unique<httplib::Server>()) {}

HttpServer::~HttpServer() { server_->stop(); }

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(uint16_t port, const Headers& headers,
                                                              Handler handler) {
  std::unique_ptr<HttpServer> self(new HttpServer);
  httplib::Server& server = *self->server_;
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads, kMostThreads); };
  // In place of SO_REUSEPORT, with which a second server would share the port unnoticed.
  server.set_socket_options(
      [](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  server.set_tcp_nodelay(true);
  server.set_payload_max_length(kLargestBody);
  server.set_read_timeout(std::chrono::seconds(1));
  server.set_write_timeout(std::chrono::seconds(2));
  server.set_default_headers({headers.begin(), headers.end()});
  const auto serve = [handler = std::move(handler)](const httplib::Request& in,
                                                    httplib::Response& out) {
    Response response = handler({in.method,
                                 in.path,
                                 in.get_header_value("Host"),
                                 in.get_header_value("Origin"),
                                 {in.params.begin(), in.params.end()}});
    out.status = response.status;
    out.set_content(std::move(response.body), response.type);
    return httplib::Server::HandlerResponse::Handled;
  };
  // The library's own routes are regular expressions, which take stack for each byte of a path.
  server.set_pre_routing_handler(serve);

  const int bound = port == 0                              ? server.bind_to_any_port(kLoopback)
                    : server.bind_to_port(kLoopback, port) ? port
                                                           : -1;
  if (bound < 0) {
    return absl::UnavailableError(absl::StrCat("the monitor cannot listen on port ", port, ": ",
                                               std::generic_category().message(errno)));
  }
  self->port_ = bound;
  self->listener_ = std::jthread([&server] { server.listen_after_bind(); });
  // Until then, stop() would do nothing.
  server.wait_until_ready();
  return self;
}

}  // namespace lrd::monitor
