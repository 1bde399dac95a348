#include "clock/estimator.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace lrd::clock {
namespace {

constexpr size_t kShortestWindow = 16;
// The rounds by which an oscillator is judged, and the noise.
constexpr size_t kRecent = 8;
constexpr size_t kNoiseWindow = 64;
constexpr size_t kLongestWindow = 512;
constexpr double kWildestSkew = 0.2;
// Two windows agree if their estimates are within this many standard errors.
constexpr double kAgreement = 4;
constexpr double kStampNoise = 10;

// In nanoseconds, from the newest exchange. A floor is negated, so both sides are upper limits.
struct Point {
  double x = 0;
  double y = 0;
};
using Points = std::span<const Point>;

// The only points that a line from below can touch.
std::vector<Point> LowerHull(Points points) {
  std::vector<Point> hull;
  for (const Point& p : points) {
    for (; hull.size() >= 2; hull.pop_back()) {
      const Point& a = hull[hull.size() - 2];
      const Point& b = hull.back();
      if ((b.x - a.x) * (p.y - a.y) < (b.y - a.y) * (p.x - a.x)) break;
    }
    hull.push_back(p);
  }
  return hull;
}

double Lowest(Points points, double slope) {
  double lowest = INFINITY;
  for (const Point& p : points) lowest = std::min(lowest, p.y - slope * p.x);
  return lowest;
}

struct Band {
  double skew = 0;
  double width = 0;  // Negative if no line with a skew in the range fits.
};

Band WidestBand(Points ceilings, Points floors, double most_skew) {
  const std::vector<Point> above = LowerHull(ceilings);
  const std::vector<Point> below = LowerHull(floors);
  const auto width = [&](double skew) { return Lowest(above, skew) + Lowest(below, -skew); };
  // The width is concave in the skew, so it peaks along an edge of one of the hulls.
  Band best{0, width(0)};
  for (const auto& [hull, sign] : {std::pair(&above, 1), {&below, -1}}) {
    for (size_t i = 1; i < hull->size() && ceilings.size() > 2; ++i) {
      const double slope = ((*hull)[i].y - (*hull)[i - 1].y) / ((*hull)[i].x - (*hull)[i - 1].x);
      const double skew = std::clamp(sign * slope, -most_skew, most_skew);
      if (width(skew) > best.width) best = {skew, width(skew)};
    }
  }
  return best;
}

// The value that `share` of them are below.
double Quantile(std::vector<double> values, double share) {
  const auto nth = values.begin() + static_cast<ptrdiff_t>(share * values.size());
  std::ranges::nth_element(values, nth);
  return *nth;
}

std::vector<double> Residuals(Points points, double lead, double slope) {
  std::vector<double> residuals;
  residuals.reserve(points.size());
  for (const Point& p : points) residuals.push_back(p.y - lead - slope * p.x);
  return residuals;
}

// The sums for a regression of residuals, about their own means. One that is well beyond `scale`
// counts for nothing.
struct Sums {
  Sums(Points points, const std::vector<double>& residuals, double scale) {
    for (size_t i = 0; i < points.size(); ++i) {
      const double ratio = residuals[i] * residuals[i] / (scale * scale);
      const double w = 1 / (1 + ratio * ratio);
      weight += w;
      x += w * points[i].x;
      y += w * residuals[i];
      xx += w * points[i].x * points[i].x;
      xy += w * points[i].x * residuals[i];
    }
    x /= weight;
    y /= weight;
    xx -= weight * x * x;
    xy -= weight * x * y;
  }

  double weight = 0;
  double x = 0;
  double y = 0;
  double xx = 1;
  double xy = 0;
};

struct Fit {
  double lead = 0;
  double skew = 0;
  double error = 0;  // Of the lead.
};

// Fits the tightest limits of each side. This is best where each datagram is delayed on its own.
Fit FitLimits(Points ceilings, Points floors, double most_skew) {
  Fit fit{.skew = WidestBand(ceilings, floors, most_skew).skew};
  for (int pass = 0; pass < 3; ++pass) {
    double variance = 0;
    const auto side = [&](Points points, double slope) {
      const double lowest = Lowest(points, slope);
      const std::vector<double> excess = Residuals(points, lowest, slope);
      const double scale =
          Quantile(excess, std::min(2 / std::sqrt(points.size()), 0.5)) + kStampNoise;
      variance += scale * scale / 8;
      Sums sums(points, excess, scale);
      sums.y += lowest;
      return sums;
    };
    const Sums above = side(ceilings, fit.skew);
    const Sums below = side(floors, -fit.skew);
    // Noise that hides the skew should leave it near zero, where most are.
    const double doubt = variance / (most_skew * most_skew / 25);
    const double spread = above.xx + below.xx + doubt;
    const double change = (above.xy - below.xy - doubt * fit.skew) / spread;
    const double x = (above.x + below.x) / 2;
    fit = {(above.y - below.y) / 2 - change * x, fit.skew + change,
           std::sqrt(variance * (1 / (above.weight + below.weight) + x * x / spread))};
  }
  return fit;
}

// Fits the midpoints of the exchanges, starting from `skew`. This is best where both directions are
// slow or quick together, as with the state of a processor's caches.
Fit FitMidpoints(Points midpoints, double skew, double noise) {
  Fit fit{Quantile(Residuals(midpoints, 0, skew), 0.5), skew};
  for (const double scale : {12, 5, 3}) {
    const Sums sums(midpoints, Residuals(midpoints, fit.lead, fit.skew), scale * noise);
    fit = {fit.lead + sums.y - sums.xy / sums.xx * sums.x, fit.skew + sums.xy / sums.xx,
           noise * std::sqrt(1 / sums.weight + sums.x * sums.x / sums.xx)};
  }
  return fit;
}

// Their standard deviation, from how far each is from the line between its neighbours.
double NoiseOf(Points midpoints) {
  std::vector<double> off;
  for (size_t i = 2; i < midpoints.size(); ++i) {
    const Point& a = midpoints[i - 2];
    const Point& b = midpoints[i];
    off.push_back(std::abs(midpoints[i - 1].y -
                           std::lerp(a.y, b.y, (midpoints[i - 1].x - a.x) / (b.x - a.x))));
  }
  return 1.2 * Quantile(std::move(off), 0.5) + kStampNoise;
}

// The fit of the longest window that agrees with all shorter ones.
Fit FitLongest(Points points, auto fit_window) {
  Fit fit = fit_window(kShortestWindow);
  double low = -INFINITY;
  double high = INFINITY;
  for (size_t window = kShortestWindow; window < points.size(); window *= 2) {
    // A window whose noise exceeds any lag that the next could have is no judge of it.
    const double span = points[std::min(2 * window, points.size()) - 1].x;
    if (fit.error < Course::kMostWander / 1e9 * span * span / 12) {
      low = std::max(low, fit.lead - kAgreement * fit.error);
      high = std::min(high, fit.lead + kAgreement * fit.error);
    }
    const Fit longer = fit_window(2 * window);
    if (!(longer.lead >= low && longer.lead <= high)) break;
    fit = longer;
  }
  return fit;
}

Points Newest(Points points, size_t count) { return points.first(std::min(count, points.size())); }

Fit FitBest(Points ceilings, Points floors, double most_skew) {
  const auto by_limits = [&](size_t window) {
    return FitLimits(Newest(ceilings, window), Newest(floors, window), most_skew);
  };
  if (ceilings.size() < kRecent) return by_limits(kRecent);
  std::vector<Point> midpoints;
  midpoints.reserve(ceilings.size());
  for (size_t i = 0; i < ceilings.size(); ++i) {
    midpoints.push_back({(ceilings[i].x + floors[i].x) / 2, (ceilings[i].y - floors[i].y) / 2});
  }
  const double noise = NoiseOf(Newest(midpoints, kNoiseWindow));
  const Fit rival = by_limits(kNoiseWindow);
  // Each window starts from the skew of the one before.
  double skew = rival.skew;
  const auto by_midpoints = [&](size_t window) {
    const Fit fit = FitMidpoints(Newest(midpoints, window), skew, noise);
    skew = fit.skew;
    return fit;
  };
  const double error = 2 * noise / std::sqrt(Newest(midpoints, kNoiseWindow).size());
  return error < rival.error ? FitLongest(ceilings, by_midpoints) : FitLongest(ceilings, by_limits);
}

}  // namespace

Estimate Estimator::Add(const Exchange& exchange) {
  exchanges_.push_front(exchange);
  if (exchanges_.size() > kLongestWindow) exchanges_.pop_back();
  const Limit origin = exchange.ceiling;
  const auto point = [&](const Limit& limit, int sign) {
    return Point{static_cast<double>((limit.counter - origin.counter).count()),
                 static_cast<double>(sign * (limit.lead() - origin.lead()).count())};
  };
  std::vector<Point> all_ceilings;
  std::vector<Point> all_floors;
  for (const Exchange& e : exchanges_) {
    all_ceilings.push_back(point(e.ceiling, 1));
    all_floors.push_back(point(e.floor, -1));
  }
  const Points ceilings = Newest(all_ceilings, kRecent);
  const Points floors = Newest(all_floors, kRecent);
  const bool wild = size() > 2 && WidestBand(ceilings, floors, kMostSkew).width < 0;
  const double most_skew = wild ? kWildestSkew : kMostSkew;
  Fit fit = FitBest(all_ceilings, all_floors, most_skew);
  fit.skew = std::clamp(fit.skew, -most_skew, most_skew);

  // How far the fit is from each exchange's limits bounds its error then, and two such its skew.
  const auto error_at = [&](size_t i) {
    return std::max(std::abs(all_ceilings[i].y - fit.lead - fit.skew * all_ceilings[i].x),
                    std::abs(all_floors[i].y + fit.lead + fit.skew * all_floors[i].x)) +
           kStampNoise;
  };
  double skew_bound = 2 * most_skew;
  for (size_t i = 1; i < size(); i *= 2) {
    const double span = -all_ceilings[i].x;
    if (span > 0)
      skew_bound = std::min(skew_bound,
                            (error_at(0) + error_at(i)) / span + Course::kMostWander * span / 2e9);
  }
  double bound = INFINITY;
  for (size_t i = 0; i < ceilings.size(); ++i)
    bound = std::min(bound, error_at(i) - skew_bound * floors[i].x);
  return {{origin.counter, origin.time + Duration(std::llround(fit.lead)), fit.skew},
          Duration(std::llround(bound)),
          skew_bound,
          wild};
}

}  // namespace lrd::clock
