#include "support/dungeon.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace throng::testing {
namespace {

// In cells. Each room has a square lot of its own.
constexpr uint32_t kLot = 14;

struct Room {
  uint32_t x;
  uint32_t y;
  uint32_t width;
  uint32_t height;
};

class Digger {
 public:
  Digger(Random& random, float cell_size)
      : random_(random),
        columns_(Between(2, 3)),
        rows_(Between(1, 3)),
        grid_(*TileGrid::Create({.cell_size = {cell_size, cell_size},
                                 .columns = columns_ * kLot + 1,
                                 .rows = rows_ * kLot + 1})) {
    grid_.Apply({0, 0, columns_ * kLot + 1, rows_ * kLot + 1, true}).IgnoreError();
    for (uint32_t lot = 0; lot < columns_ * rows_; ++lot) DigRoom(lot);
    JoinRooms();
  }

  const TileGrid& grid() const { return grid_; }

  std::vector<Vec2> OpenCells() const {
    std::vector<Vec2> cells;
    for (uint32_t y = 0; y < grid_.layout().rows; ++y) {
      for (uint32_t x = 0; x < grid_.layout().columns; ++x) {
        if (!grid_.IsSolid(x, y))
          cells.push_back(grid_.CornerOf(x, y) + grid_.layout().cell_size / 2);
      }
    }
    return cells;
  }

 private:
  uint32_t Between(uint32_t low, uint32_t high) { return low + random_.Below(high - low + 1); }
  void Dig(uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
    grid_.Apply({x, y, width, height, false}).IgnoreError();
  }

  void DigRoom(uint32_t lot) {
    const uint32_t width = Between(5, kLot - 1);
    const uint32_t height = Between(5, kLot - 1);
    const uint32_t below = Between(0, kLot - 1 - height);
    const Room room{lot % columns_ * kLot + Between(1, kLot - width),
                    lot / columns_ * kLot + 1 + below, width, height};
    Dig(room.x, room.y, room.width, room.height);
    if (below > 3 && random_.Chance(0.5F)) Dig(room.x + Between(0, width - 1), room.y - 3, 1, 3);
    rooms_.push_back(room);
  }

  // Along x and then along y.
  void Join(const Room& a, const Room& b) {
    const auto lanes = random_.OneOf<uint32_t>({1, 1, 2, 2, 3});
    const uint32_t ax = a.x + Between(0, a.width - lanes);
    const uint32_t ay = a.y + Between(0, a.height - lanes);
    const uint32_t bx = b.x + Between(0, b.width - lanes);
    const uint32_t by = b.y + Between(0, b.height - lanes);
    Dig(std::min(ax, bx), ay, std::max(ax, bx) - std::min(ax, bx) + lanes, lanes);
    Dig(bx, std::min(ay, by), lanes, std::max(ay, by) - std::min(ay, by) + lanes);
  }

  // A tree, and now and then a loop.
  void JoinRooms() {
    for (uint32_t lot = 1; lot < rooms_.size(); ++lot) {
      const bool west = lot % columns_ > 0 && (lot < columns_ || random_.Chance(0.6F));
      if (west) Join(rooms_[lot], rooms_[lot - 1]);
      if (!west || (lot >= columns_ && random_.Chance(0.25F)))
        Join(rooms_[lot], rooms_[lot - columns_]);
    }
  }

  Random& random_;
  const uint32_t columns_;
  const uint32_t rows_;
  TileGrid grid_;
  std::vector<Room> rooms_;
};

}  // namespace

Dungeon::Dungeon(uint64_t seed) {
  Random random(seed);
  tick_rate = random.OneOf({8, 10, 15, 20, 30, 60});
  const float largest = random.OneOf({0.4F, 0.5F, 0.7F, 0.9F});
  const Digger digger(random, 2 * largest * random.Between(1.1F, 1.5F));
  scene.Add(Obstacle{.grid = digger.grid()});
  std::vector<Vec2> starts = digger.OpenCells();
  std::vector<Vec2> goals = starts;
  random.Shuffle(starts);
  random.Shuffle(goals);
  const auto count =
      static_cast<size_t>(static_cast<float>(starts.size()) * random.Between(0.05F, 0.25F));
  for (size_t i = 0; i < count; ++i) {
    const float radius = random.OneOf({0.3F, 0.4F, 0.4F, largest});
    scene.Add(Agent{
        .position = starts[i],
        .radius = radius,
        .intent =
            Destination{.position = goals[i], .speed = random.Between(2, 5), .navigate = true},
        .mass = radius * radius * 6});
  }
}

Dungeon::Outcome Dungeon::Run(float most_seconds) const {
  Simulation simulation = scene.Build();
  std::set<AgentId> left;
  for (const Agent& agent : scene.agents) left.insert(agent.id);
  Outcome outcome;
  const float step = 1 / static_cast<float>(tick_rate);
  for (int tick = 1; !left.empty() && static_cast<float>(tick) * step <= most_seconds; ++tick) {
    simulation.Step(step).IgnoreError();
    const State state = simulation.state();
    for (const Event& event : state.events()) {
      if (event.kind != EventKind::kArrived) continue;
      left.erase(event.agent);
      outcome.seconds = static_cast<float>(tick) * step;
    }
  }
  outcome.left.assign(left.begin(), left.end());
  return outcome;
}

}  // namespace throng::testing
