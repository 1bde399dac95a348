#include "cli/monitor/site.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/monitor/assets.h"
#include "cli/monitor/frame.h"
#include "cli/monitor/object_table.h"
#include "model/text.h"
#include "net/crypto.h"

namespace lrd::monitor {
namespace {

Response Refusal(int status, std::string_view why) {
  return {status, "text/plain; charset=utf-8", absl::StrCat(why, "\n")};
}

// Any other name may be a web site's own, made to resolve to this host. The port is free, since a
// tunnel may change it.
bool IsLoopbackName(std::string_view host) {
  const size_t colon = std::min(host.rfind(':'), host.size());
  const std::string_view name = host.substr(0, colon);
  return (name == "127.0.0.1" || name == "localhost" || name == "[::1]") &&
         std::ranges::all_of(host.substr(std::min(colon + 1, host.size())), absl::ascii_isdigit);
}

std::string TextOf(const Request& request, std::string_view name) {
  const auto found = request.parameters.find(name);
  return found == request.parameters.end() ? "" : found->second;
}

// `otherwise` stands for one that is missing, and for one that is not a number of that type.
template <typename T>
T NumberOf(const Request& request, std::string_view name, T otherwise) {
  T number = 0;
  if constexpr (std::is_integral_v<T>) {
    return absl::SimpleAtoi(TextOf(request, name), &number) ? number : otherwise;
  } else {
    return absl::SimpleAtod(TextOf(request, name), &number) && std::isfinite(number) ? number
                                                                                     : otherwise;
  }
}

Focus FocusOf(const Request& request) {
  return {TextOf(request, "task"), Time(std::max(NumberOf<int64_t>(request, "time_ns", 0), 0L))};
}

FrameQuery FrameQueryOf(const Request& request) {
  FrameQuery query;
  if (const std::string space = TextOf(request, "space"); !space.empty())
    query.space = space == "globe" ? Space::kGlobe : Space::kFlat;
  query.lowest = {NumberOf(request, "left", query.lowest.x),
                  NumberOf(request, "bottom", query.lowest.y)};
  query.highest = {NumberOf(request, "right", query.highest.x),
                   NumberOf(request, "top", query.highest.y)};
  query.selected = NumberOf(request, "selected", query.selected);
  query.rate = NumberOf(request, "rate", query.rate);
  return query;
}

TableQuery TableQueryOf(const Request& request) {
  return {.class_name = TextOf(request, "class"),
          .search = TextOf(request, "search"),
          .sort = TextOf(request, "sort"),
          .descending = TextOf(request, "descending") == "true",
          .first = NumberOf<size_t>(request, "first", 0),
          .count = NumberOf(request, "count", TableQuery::kMostRows)};
}

}  // namespace

Site::Site(Source* source)
    : source_(*source),
      root_(absl::StrCat("/", absl::BytesToHexString(net::RandomBytes(16)), "/")) {}

HttpServer::Headers Site::SecurityHeaders() {
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
           "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
           "require-trusted-types-for 'script'; trusted-types 'none'"},
          {"Cache-Control", "no-store"},
          {"Cross-Origin-Opener-Policy", "same-origin"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          // The token is in the page's address.
          {"Referrer-Policy", "same-origin"},
          {"X-Content-Type-Options", "nosniff"}};
}

Response Site::Answer(const Request& request) const {
  if (!IsLoopbackName(request.host))
    return Refusal(403, "The monitor answers only to 127.0.0.1 and localhost.");
  if (request.path.size() < root_.size() ||
      CRYPTO_memcmp(request.path.data(), root_.data(), root_.size()) != 0) {
    return Refusal(403, "Open the whole address that lrd printed, with the slash at its end.");
  }
  if (!request.origin.empty() && request.origin != "http://" + request.host)
    return Refusal(403, "The monitor answers only its own page.");
  const std::string_view path = std::string_view(request.path).substr(root_.size());
  if (request.method != (path == "api/pace" ? "POST" : "GET"))
    return Refusal(405, "A change takes POST, and all else GET.");
  return path == "api/pace" ? ChangePace(request) : Get(path, request);
}

Response Site::Get(std::string_view path, const Request& request) const {
  if (const std::optional<Asset> asset = FindAsset(path.empty() ? "index.html" : path))
    return {.type = std::string(asset->type), .body = std::string(asset->contents)};
  const Focus focus = FocusOf(request);
  if (path == "api/frame") {
    Response response{.type = "application/octet-stream"};
    const FrameQuery query = FrameQueryOf(request);
    source_.Look(focus, [&](const Scene& scene) { response.body = EncodeFrame(scene, query); });
    return response;
  }
  cli::Json json;
  if (path == "api/status") {
    json = source_.Describe(focus);
  } else if (path == "api/objects") {
    const TableQuery query = TableQueryOf(request);
    source_.Look(focus, [&](const Scene& scene) { json = ListObjects(scene, query); });
  } else if (path == "api/object") {
    const auto serial = NumberOf<uint32_t>(request, "serial", 0);
    source_.Look(focus, [&](const Scene& scene) { json = DescribeObject(scene, serial); });
  } else {
    return Refusal(404, "The monitor has no such page.");
  }
  return {.type = "application/json", .body = cli::JsonText(json)};
}

Response Site::ChangePace(const Request& request) const {
  PaceChange change;
  const std::string paused = TextOf(request, "paused");
  if (paused == "true" || paused == "false") change.paused = paused == "true";
  if (request.parameters.contains("rate")) {
    const absl::StatusOr<double> rate = model::ParseRate(TextOf(request, "rate"));
    if (!rate.ok()) return Refusal(400, rate.status().message());
    change.rate = *rate;
  }
  if (!change.paused && !change.rate)
    return Refusal(400, "give paused=true, paused=false or a rate");
  const absl::Status status = source_.ChangePace(FocusOf(request), change);
  if (!status.ok()) return Refusal(absl::IsUnavailable(status) ? 503 : 409, status.message());
  return {.type = "application/json", .body = "{}"};
}

}  // namespace lrd::monitor
