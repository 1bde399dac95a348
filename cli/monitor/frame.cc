#include "cli/monitor/frame.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <ranges>
#include <set>
#include <vector>

#include "cli/json.h"

namespace lrd::monitor {
namespace {

using cli::Json;

constexpr size_t kFeedLength = 40;

struct Placed {
  uint32_t serial = 0;
  const Object* object = nullptr;
  Point point;
};

template <typename T>
void Append(const std::vector<T>& numbers, std::string& out) {
  out.append(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T));
}

class Encoder {
 public:
  Encoder(const Scene& scene, const FrameQuery& query)
      : scene_(scene), query_(query), counts_(scene.classes().size()) {
    for (const auto& [id, object] : scene.population().objects()) {
      if (!scene.IsShown(object)) continue;
      ++counts_[object.class_index];
      if (const std::optional<Location> at = scene.Locate(object))
        In(at->space).push_back({object.serial, &object, at->point});
    }
    space_ = query.space.value_or(
        In(Space::kGlobe).size() > In(Space::kFlat).size() ? Space::kGlobe : Space::kFlat);
    std::ranges::sort(In(space_), {}, &Placed::serial);
    const double step = scene.step() == Time(0) ? 1 : ToSeconds(scene.step());
    life_ = std::max(8 * step, 1.5 * query.rate);
  }

  std::string Encode();

 private:
  std::vector<Placed>& In(Space space) { return placed_[static_cast<int>(space)]; }
  bool IsInView(Point point) const {
    return point.x >= query_.lowest.x && point.x <= query_.highest.x &&
           point.y >= query_.lowest.y && point.y <= query_.highest.y;
  }
  // From 0 when it happens to 1 when it has faded.
  double AgeOf(Time time) const { return ToSeconds(scene_.time() - time) / life_; }
  // Null unless it is in the space that is shown.
  Json ToJson(const std::optional<Location>& at) const {
    return at && at->space == space_ ? Json{at->point.x, at->point.y} : Json();
  }
  const Object* ObjectOf(const Engagement::End& end) const {
    return end.object ? scene_.population().Find(*end.object) : nullptr;
  }

  float HeadingOf(const Placed& placed) const;
  Json EndToJson(const Engagement::End& end) const;
  Json Header();
  Json Marks() const;
  Json Feed() const;

  const Scene& scene_;
  const FrameQuery& query_;
  std::vector<size_t> counts_;
  std::array<std::vector<Placed>, 2> placed_;
  Space space_;
  double life_;  // In logical seconds.
};

float Encoder::HeadingOf(const Placed& placed) const {
  const Point move = placed.object->last_move;
  if (move == Point()) return std::numeric_limits<float>::quiet_NaN();
  const double east =
      space_ == Space::kGlobe ? std::cos(placed.point.y * std::numbers::pi / 180) : 1;
  return std::atan2(move.y, move.x * east);
}

// With the serial of an object that the mark should follow.
Json Encoder::EndToJson(const Engagement::End& end) const {
  const Object* object = end.location ? nullptr : ObjectOf(end);
  const Json at = ToJson(object == nullptr ? end.location : scene_.Locate(*object));
  if (at.is_null()) return nullptr;
  return {{"at", at}, {"serial", object == nullptr ? 0 : object->serial}};
}

// The newest engagement of each target, as long as it lasts.
Json Encoder::Marks() const {
  Json marks = Json::array();
  std::set<ObjectId> marked;
  for (const Engagement& each : std::views::reverse(scene_.engagements().engagements())) {
    if (AgeOf(each.time) >= 1) continue;
    const Json to = EndToJson(each.target);
    if (to.is_null() || (each.target.object && !marked.insert(*each.target.object).second))
      continue;
    Json from = EndToJson(each.shooter);
    if (const auto* site = from.is_null() ? scene_.engagements().SiteOf(each) : nullptr)
      from = EndToJson({.location = site->second});
    const Object* target = ObjectOf(each.target);
    marks.push_back({{"class", each.class_index},
                     {"age", AgeOf(each.time)},
                     {"from", from},
                     {"to", to},
                     {"gone", target != nullptr && target->state == Object::State::kRemoved}});
  }
  return marks;
}

Json Encoder::Feed() const {
  Json feed = Json::array();
  for (const Engagement& each :
       std::views::reverse(scene_.engagements().engagements()) | std::views::take(kFeedLength)) {
    const Object* target = ObjectOf(each.target);
    feed.push_back({{"serial", each.serial},
                    {"time_ns", each.time.count()},
                    {"class", each.class_index},
                    {"shooter", each.shooter.name},
                    {"target", each.target.name},
                    {"object", target == nullptr ? 0 : target->serial},
                    {"labels", each.labels},
                    {"flags", each.flags}});
  }
  return feed;
}

Json Encoder::Header() {
  Json classes = Json::array();
  for (const Scene::Class& each : scene_.classes()) {
    classes.push_back({{"name", each.name},
                       {"objects", counts_[classes.size()]},
                       {"interactions", each.interactions}});
  }
  Json blips = Json::array();
  for (const Blip& blip : scene_.engagements().blips()) {
    const double age = 2 * AgeOf(blip.time);
    if (age < 1 && blip.location.space == space_ && IsInView(blip.location.point))
      blips.push_back({blip.location.point.x, blip.location.point.y, blip.class_index, age});
  }
  Json sites = Json::array();
  for (const auto& [name, location] : scene_.engagements().sites()) {
    if (location.space == space_) sites.push_back({{"name", name}, {"at", ToJson(location)}});
  }
  return {{"time_ns", scene_.time().count()},
          {"space", space_ == Space::kGlobe ? "globe" : "flat"},
          {"placed", {{"flat", In(Space::kFlat).size()}, {"globe", In(Space::kGlobe).size()}}},
          {"classes", classes},
          {"engagements", scene_.engagements().count()},
          {"feed", Feed()},
          {"marks", Marks()},
          {"blips", blips},
          {"sites", sites}};
}

std::string Encoder::Encode() {
  const std::vector<Placed>& all = In(space_);
  const size_t in_view =
      std::ranges::count_if(all, [&](const Placed& each) { return IsInView(each.point); });
  std::vector<Point> points;
  std::vector<Point> tracks;
  std::vector<uint32_t> serials;
  std::vector<uint32_t> classes;
  std::vector<float> headings;
  std::vector<uint8_t> lengths;
  Json names = Json::array();
  for (const Placed& each : all) {
    const auto is_one_of = [&](size_t most) {
      return each.serial == query_.selected || (in_view <= most && IsInView(each.point));
    };
    if (is_one_of(FrameQuery::kMostNames)) names.push_back({serials.size(), each.object->name});
    const std::vector<Point>& track = each.object->track.points();
    lengths.push_back(is_one_of(FrameQuery::kMostTracks) ? track.size() : 0);
    tracks.insert(tracks.end(), track.begin(), track.begin() + lengths.back());
    points.push_back(each.point);
    serials.push_back(each.serial);
    classes.push_back(each.object->class_index);
    headings.push_back(HeadingOf(each));
  }
  Json header = Header();
  header["count"] = all.size();
  header["in_view"] = in_view;
  header["crowded"] = in_view > FrameQuery::kMostTracks;
  header["points"] = tracks.size();
  header["names"] = std::move(names);
  std::string text = cli::JsonText(header);
  text.append(7 - (text.size() + 3) % 8, ' ');

  std::string out;
  Append(std::vector<uint32_t>{static_cast<uint32_t>(text.size())}, out);
  out += text;
  Append(points, out);
  Append(tracks, out);
  Append(serials, out);
  Append(classes, out);
  Append(headings, out);
  Append(lengths, out);
  return out;
}

}  // namespace

std::string EncodeFrame(const Scene& scene, const FrameQuery& query) {
  return Encoder(scene, query).Encode();
}

}  // namespace lrd::monitor
