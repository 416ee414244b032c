#include "world/validator.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"

// `where` must name the agent, strip or tier in hand.
#define THRONG_REQUIRE(...) \
  if (!(__VA_ARGS__))       \
  return absl::InternalError(absl::StrCat(where.what, " ", where.number, " breaks: " #__VA_ARGS__))

namespace throng::internal {
namespace {

struct Where {
  const char* what;
  uint64_t number;
};

absl::Status CheckColumns(const WorldState& world) {
  const AgentTable& agents = world.agents;
  uint32_t present = 1U << static_cast<int>(Feature::kAlways);
  ForEachColumn(
      [&](Feature feature, const auto& column) {
        if (!column.empty()) present |= 1U << static_cast<int>(feature);
      },
      agents);
  absl::Status status;
  Where where{"column", 0};
  const auto check = [&](Feature feature, size_t size) {
    const bool in_use = (present >> static_cast<int>(feature) & 1) != 0;
    THRONG_REQUIRE(size == (in_use ? agents.size() : 0));
    ++where.number;
    return absl::OkStatus();
  };
  ForEachColumn(
      [&](Feature feature, const auto& column) { status.Update(check(feature, column.size())); },
      agents);
  return status;
}

absl::Status CheckRows(const WorldState& world) {
  const AgentTable& agents = world.agents;
  for (Row row = 0; row < agents.size(); ++row) {
    const AgentInputs agent = agents.InputsAt(row);
    const Where where{"agent", agent.id};
    const Slot slot = agent.motion.slot;
    THRONG_REQUIRE(row == 0 || agents.keys[row - 1] < agents.keys[row]);
    THRONG_REQUIRE(!agent.motion.Has(Motion::kRemoved));
    THRONG_REQUIRE(slot < agents.row_of_slot.size() && agents.row_of_slot[slot] == row);
    THRONG_REQUIRE(agents.id_of_slot[slot] == agent.id);
    THRONG_REQUIRE(agent.goal.state.IsValid());
    THRONG_REQUIRE(!agent.goal.state.Is(Fact::kNavigates) || slot < world.corridors.size());
    THRONG_REQUIRE(!agent.goal.has_corridor() ||
                   (world.corridors[slot].next <= world.corridors[slot].stop &&
                    world.corridors[slot].stop <= world.routes.size()));
    THRONG_REQUIRE(!agent.goal.Is(Aim::kCorner) ||
                   world.corridors[slot].next < world.corridors[slot].stop);
    THRONG_REQUIRE(!agent.footing.is_on_link() || slot < world.transits.size());
    if (const GroundMesh* ground = world.map.ground(); ground != nullptr && !agents.IsOnLink(row)) {
      THRONG_REQUIRE(agents.has_levels() && agent.footing.face < ground->faces().size());
      THRONG_REQUIRE(agent.footing.level == agent.footing.z);
    }
    THRONG_REQUIRE(!agent.goal.state.Is(IntentKind::kFlock) ||
                   FindFlock(*world.flocks, agent.progress.order) != nullptr);
    THRONG_REQUIRE(Validate(world.AgentOf(agent)).ok());
    THRONG_REQUIRE(agents.ReportOf(row) < agents.moved_positions.size());
    const Slot partner = agents.contacts[row].partner;
    THRONG_REQUIRE(partner == kNoSlot || (partner != slot && partner < agents.id_of_slot.size()));
  }
  return absl::OkStatus();
}

absl::Status CheckIdIndex(const WorldState& world) {
  size_t active = 0;
  AgentId previous = 0;
  for (const auto [id, handle] : world.by_id.span()) {
    const Where where{"agent", id};
    THRONG_REQUIRE(std::exchange(previous, id) < id);
    THRONG_REQUIRE(handle.inactive ? handle.index < world.inactive.size()
                                   : world.agents.RowOf(handle.index).has_value());
    THRONG_REQUIRE(world.InputsAt(handle).id == id);
    THRONG_REQUIRE(world.InputsAt(handle).active == !handle.inactive);
    active += handle.inactive ? 0 : 1;
  }
  const Where where{"the index of size", world.by_id.size()};
  THRONG_REQUIRE(active == world.agents.size());
  return absl::OkStatus();
}

absl::Status CheckStrip(const WorldState& world, const Tier& tier, const Strip& strip) {
  const Column<int32_t>& columns = world.grid.columns;
  for (Row row = strip.rows.begin; row < strip.rows.end; ++row) {
    const Where where{"agent", world.agents.keys[row].id};
    const Body& body = world.agents.bodies[row];
    THRONG_REQUIRE(tier.StripAt(body.position.y) == strip.number);
    THRONG_REQUIRE(tier.ColumnAt(body.position.x) == columns[row]);
    THRONG_REQUIRE(columns[row] >=
                   (row > strip.rows.begin ? columns[row - 1] : strip.first_column));
    THRONG_REQUIRE(columns[row] <= strip.last_column);
    THRONG_REQUIRE(body.radius <= tier.largest_radius);
    THRONG_REQUIRE(world.agents.motions[row].Has(Motion::kPushesOthers) == tier.pushes_others);
  }
  return absl::OkStatus();
}

// The tiers must divide up the strips, and the strips the rows, without a gap.
absl::Status CheckGrid(const WorldState& world) {
  const Grid& grid = world.grid;
  Where where{"strip", 0};
  Row next_row = 0;
  THRONG_REQUIRE(grid.columns.size() == world.agents.size());
  for (const Tier& tier : grid.tiers.span()) {
    THRONG_REQUIRE(tier.first_strip == where.number && tier.rows.begin == next_row);
    THRONG_REQUIRE(tier.strip_count > 0 && where.number + tier.strip_count <= grid.strips.size());
    for (uint32_t i = 0; i < tier.strip_count; ++i, ++where.number) {
      const Strip& strip = grid.strips[where.number];
      THRONG_REQUIRE(i == 0 || grid.strips[where.number - 1].number < strip.number);
      THRONG_REQUIRE(strip.rows.begin == next_row && strip.rows.end > next_row);
      THRONG_REQUIRE(strip.rows.end <= world.agents.size());
      if (absl::Status status = CheckStrip(world, tier, strip); !status.ok()) return status;
      next_row = strip.rows.end;
    }
    THRONG_REQUIRE(tier.rows.end == next_row);
  }
  THRONG_REQUIRE(next_row == world.agents.size() && where.number == grid.strips.size());
  return absl::OkStatus();
}

absl::Status CheckContactLists(const WorldState& world) {
  const AgentTable& agents = world.agents;
  size_t used = 1;
  for (Row row = 0; row < agents.partner_lists.size(); ++row) {
    const Where where{"agent", agents.keys[row].id};
    const uint32_t list = agents.partner_lists[row];
    THRONG_REQUIRE(list < agents.partners.size() &&
                   agents.partners[list] < agents.partners.size() - list);
    used += list != 0 ? agents.partners[list] + 1 : 0;
  }
  for (Row row = 0; row < agents.partner_lists.size(); ++row) {
    const Where where{"agent", agents.keys[row].id};
    const std::span<const Slot> partners = agents.PartnersOf(row);
    THRONG_REQUIRE(std::ranges::adjacent_find(partners, std::greater_equal()) == partners.end());
    for (const Slot partner : partners) {
      THRONG_REQUIRE(partner < agents.row_of_slot.size() && agents.RowOf(partner).has_value());
      const Row other = *agents.RowOf(partner);
      THRONG_REQUIRE(other != row && WantEvents(agents.filters[row], agents.filters[other]));
      THRONG_REQUIRE(
          !std::ranges::binary_search(agents.PartnersOf(other), agents.motions[row].slot));
    }
  }
  const Where where{"the contact lists of size", agents.partners.size()};
  THRONG_REQUIRE(used == agents.partners.size() && agents.partners[0] == 0);
  THRONG_REQUIRE(world.owed_exits.empty());
  THRONG_REQUIRE(std::ranges::is_sorted(world.events.span()));
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckInvariants(const WorldState& world) {
  // Each relies on those before it.
  for (const auto check : {CheckColumns, CheckRows, CheckIdIndex, CheckGrid, CheckContactLists}) {
    if (absl::Status status = check(world); !status.ok()) return status;
  }
  return absl::OkStatus();
}

}  // namespace throng::internal
