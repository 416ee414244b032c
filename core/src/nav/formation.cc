// Formation slots. A shape gives ideal slots round the centre. Those that obstacles block are
// replaced by a flood fill from the free ones, and agents are assigned to slots by recursive median
// splits, as in a k-d tree. Each size of agent has slots, and a spacing, of its own.

#include "nav/formation.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <queue>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "model/checks.h"
#include "nav/free_place.h"

namespace throng {

absl::Status Validate(const Formation& formation) {
  if (formation.facing && Normalized(*formation.facing) == Vec2{}) {
    return absl::InvalidArgumentError(
        absl::StrFormat("formation.facing is (%g, %g), but must be finite and not zero",
                        formation.facing->x, formation.facing->y));
  }
  return internal::FirstError(
      {internal::CheckRange("formation.spacing", formation.spacing.value_or(0), 0, 10 * kMaxRadius),
       internal::CheckRange("formation.sight_radius", formation.sight_radius.value_or(0), 0,
                            3 * kMaxCoordinate),
       internal::CheckHeight("formation.z", formation.z)});
}

namespace internal {
namespace {

using Shape = Formation::Shape;

// In diameters. It leaves a latecomer room to squeeze through to its place.
constexpr float kDefaultSpacing = 1.5F;

// In spacings: a place belongs to the formation if it sees the centre, or another this near that
// does.
constexpr int kNeighborhood = 2;
// In spacings: how far a centre that is inside an obstacle is moved, at most.
constexpr float kFurthestFreePlace = 64;
// In spacings. Just under 1, so that rounding does not make neighbouring slots crowd each other.
constexpr float kLeastSlotDistance = 0.99F;

Vec2 Mean(std::span<const Vec2> points) {
  double x = 0;
  double y = 0;
  for (const Vec2 point : points) {
    x += point.x;
    y += point.y;
  }
  const auto count = static_cast<double>(points.size());
  return {static_cast<float>(x / count), static_cast<float>(y / count)};
}

// A place for each of `spacings`, which fall from 1, with x ahead. So the largest stand in front,
// and in the middle of their rank. A last rank that is not full stands in the middle.
std::vector<Vec2> Ranks(Shape shape, std::span<const float> spacings) {
  constexpr double kRounding = 1e-6;
  double area = 0;
  for (const float spacing : spacings) area += double{spacing} * spacing;
  std::vector<Vec2> places;
  double depth = 0;
  while (places.size() < spacings.size()) {
    const size_t first = places.size();
    const double x = -depth - spacings[first] / 2;
    depth += spacings[first];
    const double width = shape == Shape::kLine  ? INFINITY
                         : shape == Shape::kBox ? std::ceil(std::sqrt(area))
                                                : depth;
    double right = 0;
    double left = 0;
    for (size_t i = first; i < spacings.size() && left + right + spacings[i] < width + kRounding;
         ++i) {
      double& side = left < right ? left : right;
      const double y = side + spacings[i] / 2;
      places.push_back({static_cast<float>(x), static_cast<float>(&side == &left ? y : -y)});
      side += spacings[i];
    }
    for (Vec2& place : std::span(places).subspan(first))
      place.y += static_cast<float>(right - left) / 2;
  }
  const Vec2 middle = Mean(places);
  for (Vec2& place : places) place = place - middle;
  return places;
}

// Pairs agents with places by halving both along the places' longer side, again and again. Left
// stays left and front stays front, so few paths cross.
void Match(std::span<uint32_t> agents, std::span<Vec2> places, std::span<const Vec2> positions,
           std::vector<Vec2>& result) {
  if (agents.size() == 1) result[agents[0]] = places[0];
  if (agents.size() <= 1) return;
  const Box bounds = BoundsOf(places);
  const bool wide = bounds.high.y - bounds.low.y > bounds.high.x - bounds.low.x;
  const auto order = [&](Vec2 point) {
    return wide ? std::pair(point.y, point.x) : std::pair(point.x, point.y);
  };
  const size_t half = agents.size() / 2;
  std::nth_element(places.begin(), places.begin() + half, places.end(),
                   [&](Vec2 a, Vec2 b) { return order(a) < order(b); });
  std::nth_element(agents.begin(), agents.begin() + half, agents.end(),
                   [&](uint32_t a, uint32_t b) {
                     return std::pair(order(positions[a]), a) < std::pair(order(positions[b]), b);
                   });
  Match(agents.first(half), places.first(half), positions, result);
  Match(agents.subspan(half), places.subspan(half), positions, result);
}

// The obstacles that a formation knows of. What is out of sight, or is asked about after the work
// is spent, counts as open ground.
class KnownObstacles {
 public:
  KnownObstacles(Terrain& terrain, Vec2 eye, std::optional<float> sight, Work max_work)
      : terrain_(terrain),
        eye_(eye),
        sight_(sight.value_or(INFINITY) - terrain.type().radius),
        max_work_(max_work) {}

  bool Fits(Vec2 point) { return !Knows(point) || terrain_.Fits(point); }
  bool IsClear(Vec2 from, Vec2 to) {
    return !Knows(from) || !Knows(to) || terrain_.IsClear(from, to);
  }

  std::optional<Vec2> FreePlaceNear(Vec2 point) {
    if (!Knows(point) || (terrain_.Fits(point) && !terrain_.IsInsideSolid(point))) return point;
    const std::optional<Vec2> place = NearestFreePlace(terrain_, point, max_work_);
    return place && Knows(*place) ? place : std::nullopt;
  }

 private:
  bool Knows(Vec2 point) const {
    return terrain_.work < max_work_ && Length(point - eye_) <= sight_;
  }

  Terrain& terrain_;
  const Vec2 eye_;
  const float sight_;
  const Work max_work_;
};

// The ground that a formation takes, in its own frame, where a spacing is 1. It spreads along clear
// lines from a free place, so it never gets inside a solid.
class SlotLayout {
 public:
  SlotLayout(Vec2 center, Vec2 facing, float spacing, KnownObstacles& known)
      : center_(center), ahead_(facing * spacing), spacing_(spacing), known_(known) {
    const std::optional<Vec2> free = known.FreePlaceNear(center);
    if (!free) return;
    const Vec2 place = Vec2{Dot(facing, *free - center), Cross(facing, *free - center)} / spacing;
    if (Length(place) <= kFurthestFreePlace) home_ = place;
  }

  Vec2 OffsetOf(Vec2 place) const { return ahead_ * place.x + Left(ahead_) * place.y; }

  // Takes those of `wanted` that are free and on the centre's side of the walls, and says which.
  std::vector<bool> Take(std::span<const Vec2> wanted) {
    std::vector<bool> taken(wanted.size());
    if (!home_) return taken;
    absl::flat_hash_map<Cell, std::vector<uint32_t>> hidden;
    for (uint32_t i = 0; i < wanted.size(); ++i) {
      if (!IsFree(wanted[i])) continue;
      taken[i] = Sees(*home_, wanted[i]);
      taken[i] ? Occupy(wanted[i]) : hidden[CellOf(wanted[i])].push_back(i);
    }
    for (size_t next = 0; next < places_.size() && !hidden.empty(); ++next) {
      const Vec2 from = places_[next];
      ForEachCellNear(from, kNeighborhood, [&](Cell cell) {
        const auto there = hidden.find(cell);
        if (there == hidden.end()) return;
        std::erase_if(there->second, [&](uint32_t i) {
          taken[i] = Sees(from, wanted[i]);
          if (taken[i]) Occupy(wanted[i]);
          return taken[i];
        });
      });
    }
    return taken;
  }

  // More places beside those taken, nearest to the centre first. Without room, the rest share one.
  // `all` has the layout of each size, this one among them.
  std::vector<Vec2> Spare(size_t count, const std::deque<SlotLayout>& all) {
    std::vector<Vec2> spare;
    if (count == 0 || !home_) return std::vector<Vec2>(count);
    std::priority_queue<std::pair<float, Cell>, std::vector<std::pair<float, Cell>>, std::greater<>>
        frontier;
    absl::flat_hash_set<Cell> reached;
    const auto spread = [&](Vec2 from) {
      ForEachCellNear(from, 1, [&](Cell cell) {
        if (reached.contains(cell) || !IsFree(CenterOf(cell)) || !Sees(from, CenterOf(cell)))
          return;
        reached.insert(cell);
        frontier.emplace(Length(CenterOf(cell) - *home_), cell);
      });
    };
    spread(*home_);
    for (const Vec2 place : places_) spread(place);
    while (spare.size() < count && !frontier.empty()) {
      const Vec2 place = CenterOf(frontier.top().second);
      frontier.pop();
      const auto crowds = [&](const SlotLayout& other) { return other.Crowds(place, spacing_); };
      if (std::ranges::none_of(all, crowds)) {
        spare.push_back(place);
        occupied_[CellOf(place)].push_back(place);
      } else if (all.size() == 1) {
        continue;
      }
      // Also past the places of another size, which may enclose all of these.
      spread(place);
    }
    spare.resize(count, *home_);
    return spare;
  }

 private:
  using Cell = std::pair<int64_t, int64_t>;

  static Cell CellOf(Vec2 place) {
    return {static_cast<int64_t>(std::floor(place.x + 0.5F)),
            static_cast<int64_t>(std::floor(place.y + 0.5F))};
  }
  static Vec2 CenterOf(Cell cell) {
    return {static_cast<float>(cell.first), static_cast<float>(cell.second)};
  }

  static void ForEachCellNear(Vec2 place, int reach, absl::FunctionRef<void(Cell)> visit) {
    const Cell middle = CellOf(place);
    for (int x = -reach; x <= reach; ++x) {
      for (int y = -reach; y <= reach; ++y) visit({middle.first + x, middle.second + y});
    }
  }

  bool IsFree(Vec2 place) { return known_.Fits(center_ + OffsetOf(place)); }
  bool Sees(Vec2 from, Vec2 to) {
    return known_.IsClear(center_ + OffsetOf(from), center_ + OffsetOf(to));
  }

  void Occupy(Vec2 place) {
    places_.push_back(place);
    occupied_[CellOf(place)].push_back(place);
  }

  // Whether one of its places is too near to one of a layout with that spacing.
  bool Crowds(Vec2 place, float spacing) const {
    // It bounds the work where sizes differ hugely.
    constexpr float kMostCells = 8;
    place = place * (spacing / spacing_);
    const float distance = (1 + spacing / spacing_) / 2;
    bool crowded = false;
    ForEachCellNear(place, static_cast<int>(std::min(std::ceil(distance), kMostCells)),
                    [&](Cell cell) {
                      const auto there = occupied_.find(cell);
                      if (there == occupied_.end()) return;
                      for (const Vec2 other : there->second)
                        crowded |= Length(other - place) < kLeastSlotDistance * distance;
                    });
    return crowded;
  }

  const Vec2 center_;
  const Vec2 ahead_;
  const float spacing_;
  KnownObstacles& known_;
  std::optional<Vec2> home_;  // The free place nearest to the centre.
  std::vector<Vec2> places_;
  absl::flat_hash_map<Cell, std::vector<Vec2>> occupied_;
};

// The members of about one size.
struct SizeClass {
  float spacing;
  std::vector<uint32_t> members;
  // For each of those, in spacings.
  std::vector<Vec2> standing;
  std::vector<Vec2> places;
  std::vector<bool> taken;
};

// The largest first.
std::vector<SizeClass> SizeClassesOf(std::span<const Body> bodies, std::optional<float> spacing) {
  // A class takes in those whose spacing is at least this share of its own.
  constexpr float kAlike = 0.85F;
  std::vector<uint32_t> by_size(bodies.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater(), [&](uint32_t i) { return bodies[i].radius; });
  std::vector<SizeClass> classes;
  for (const uint32_t i : by_size) {
    const float diameter = 2 * bodies[i].radius;
    const float own = std::max(spacing.value_or(kDefaultSpacing * diameter), diameter);
    if (classes.empty() || own < kAlike * classes.back().spacing) classes.push_back({own});
    classes.back().members.push_back(i);
  }
  return classes;
}

void TakeShape(Shape shape, std::span<SizeClass> classes) {
  std::vector<float> spacings;
  for (const SizeClass& size : classes)
    spacings.insert(spacings.end(), size.members.size(), size.spacing / classes[0].spacing);
  const std::vector<Vec2> places = Ranks(shape, spacings);
  auto next = places.begin();
  for (SizeClass& size : classes) {
    for (Vec2& place : size.places) place = *next++ * (classes[0].spacing / size.spacing);
  }
}

}  // namespace

std::vector<Vec2> Arrange(std::span<const Body> bodies, Vec2 center, const Formation& formation,
                          Terrain& terrain, Work max_work) {
  if (bodies.empty()) return {};
  std::vector<Vec2> positions;
  positions.reserve(bodies.size());
  for (const Body& body : bodies) positions.push_back(body.position);
  const Vec2 middle = Mean(positions);
  Vec2 heading = Normalized(center - middle);
  if (heading == Vec2{}) heading = Normalized(formation.facing.value_or(Vec2{1, 0}));
  const Vec2 facing = formation.facing ? Normalized(*formation.facing) : heading;

  const bool keep = formation.shape == Shape::kKeep;
  const Vec2 frame = keep ? heading : facing;
  std::vector<SizeClass> classes = SizeClassesOf(bodies, formation.spacing);
  for (SizeClass& size : classes) {
    for (const uint32_t i : size.members) {
      const Vec2 offset = positions[i] - middle;
      size.standing.push_back(Vec2{Dot(frame, offset), Cross(frame, offset)} / size.spacing);
    }
    size.places = size.standing;
  }
  if (!keep) TakeShape(formation.shape, classes);

  const Vec2 eye = std::ranges::min(positions, {}, [&](Vec2 at) { return Length(at - center); });
  KnownObstacles known(terrain, eye, formation.sight_radius, max_work);
  std::deque<SlotLayout> layouts;
  for (SizeClass& size : classes)
    size.taken = layouts.emplace_back(center, facing, size.spacing, known).Take(size.places);

  std::vector<Vec2> offsets(bodies.size());
  auto layout = layouts.begin();
  for (SizeClass& size : classes) {
    std::vector<Vec2> free =
        layout->Spare(std::count(size.taken.begin(), size.taken.end(), false), layouts);
    std::vector<uint32_t> unplaced;
    for (uint32_t i = 0; i < size.members.size(); ++i) {
      if (!keep && size.taken[i]) free.push_back(size.places[i]);
      if (!keep || !size.taken[i]) unplaced.push_back(i);
    }
    Match(unplaced, free, size.standing, size.places);
    for (size_t i = 0; i < size.members.size(); ++i)
      offsets[size.members[i]] = layout->OffsetOf(size.places[i]);
    ++layout;
  }
  return offsets;
}

}  // namespace internal
}  // namespace throng
