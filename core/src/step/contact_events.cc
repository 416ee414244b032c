// Events have a search of their own, on the final positions, since the neighbour lists are capped,
// filtered by collision masks and a tick old. Each agent looks at later rows only, so a pair is
// found once, and by its smaller agent: a huge trigger zone lists nothing.

#include <algorithm>
#include <atomic>
#include <bit>

#include "step/phases.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/contact_events.cc"
#include "hwy/foreach_target.h"
#include "simd/records-inl.h"
#include "step/candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// A group with more candidates than this is split. In a pile-up it is also all that an agent sees.
constexpr uint32_t kPileCandidates = 256;

HWY_INLINE bool Lists(const World& world, Row row, Slot partner) {
  const std::span<const Slot> partners = world.PartnersOf(row);
  return std::binary_search(partners.begin(), partners.end(), partner);
}

HWY_INLINE void NoteIfNew(const World& world, Row a, Row b, ContactBlock& block) {
  const Slot slot = world.agents.motions[b].slot;
  if (Lists(world, a, slot) || Lists(world, b, world.agents.motions[a].slot)) return;
  block.entered.push_back({a, slot});
}

}  // namespace

// Lists the pairs that touch and were not touching. `budget` is how many more touching pairs, new
// or not, the world may have; the search gives up when it is spent. Without one, it is rationed.
void FindEntered(const World& world, RowRange rows, std::atomic<int64_t>* budget,
                 ContactBlock& block) {
  const AgentTable& agents = world.agents;
  CandidateFinder finder(world, rows.begin, Scope::kLaterRows,
                         budget != nullptr ? OverCap::kKeepAll : OverCap::kTrim);
  const auto plan = [](const Tier& own, const Tier& other) {
    return Search{.reach = own.largest_radius + other.largest_radius, .cap = kPileCandidates};
  };
  block.entered.clear();
  int64_t touching = 0;
  for (Row first = rows.begin; first < rows.end; first += kLanes) {
    const Ints self = CountFrom(first);
    const Bodies body = LoadRecords(&agents.bodies[first]);
    const Filters filter = LoadRecords(&agents.filters[first]);
    const auto scan = [&](Mask lanes, const Tier& /*own*/,
                          std::span<const Stretch> stretches) HWY_ATTR {
      for (const Stretch& stretch : stretches) {
        for (Row row = stretch.rows.begin; row < stretch.rows.end; ++row) {
          const Body& other = agents.bodies[row];
          const Mask touches =
              lanes & (self < row) &
              (LengthSquared(body.position - other.position) <= Square(body.radius + other.radius));
          if (!Any(touches)) continue;
          touching += std::popcount(Bits(touches));
          const Filter& theirs = agents.filters[row];
          const Mask selected = HasAny(filter.contact_event_mask, theirs.layer) |
                                HasAny(filter.layer, theirs.contact_event_mask);
          for (uint32_t bits = Bits(touches & selected); bits != 0; bits &= bits - 1) {
            NoteIfNew(world, first + std::countr_zero(bits), row, block);
          }
        }
      }
    };
    finder.ForEachGroup({first, std::min(first + kLanes, rows.end)}, body.position, plan, scan);
    // Whether the budget runs out depends on the total alone, not on who spends it first.
    const bool settle = touching > kBlockRows || first + kLanes >= rows.end;
    if (budget != nullptr && settle && (*budget -= std::exchange(touching, 0)) < 0) return;
  }
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(FindEntered);

namespace {

// In a pile-up, an agent that lists this many partners takes no more.
constexpr size_t kPileRation = 32;

constexpr uint32_t kNoList = 0xFFFFFFFF;

int64_t PairLimit(const World& world) {
  if (world.limits.max_contact_pairs != 0) return world.limits.max_contact_pairs;
  return 500'000 + 8 * static_cast<int64_t>(world.agents.size());
}

bool StillTouching(const World& world, Row row, Slot partner) {
  const std::optional<Row> other = world.RowOf(partner);
  if (!other) return false;
  const Body& a = world.agents.bodies[row];
  const Body& b = world.agents.bodies[*other];
  const Filter& ours = world.agents.filters[row];
  const Filter& theirs = world.agents.filters[*other];
  const Vec2 offset = a.position - b.position;
  const float reach = (a.radius + b.radius) * (1 + world.settings.contact_skin_ratio);
  return ((ours.contact_event_mask & theirs.layer) | (theirs.contact_event_mask & ours.layer)) !=
             0 &&
         Dot(offset, offset) <= reach * reach;
}

// Writes the agent's new list and its events. `entered` are its new partners, in the grid's order.
void Relist(const World& world, Row row, std::span<const ContactBlock::Link> entered,
            ContactBlock& block) {
  const auto report = [&](EventKind kind, Slot partner) {
    block.events.push_back(PairEvent(kind, world.agents.places[row].id, world.id_of_slot[partner]));
  };
  std::vector<Slot>& lists = block.lists;
  const auto head = static_cast<uint32_t>(lists.size());
  const auto count = [&] { return static_cast<uint32_t>(lists.size() - head - 1); };
  lists.push_back(0);
  for (const Slot partner : world.PartnersOf(row)) {
    if (StillTouching(world, row, partner)) {
      lists.push_back(partner);
    } else {
      report(EventKind::kContactExit, partner);
    }
  }
  for (const ContactBlock::Link& link : entered) {
    if (world.piled_up && count() >= kPileRation) break;
    lists.push_back(link.value);
    report(EventKind::kContactEnter, link.value);
  }
  if (!entered.empty()) std::sort(lists.begin() + head + 1, lists.end());
  lists[head] = count();
  block.heads.push_back({row, count() > 0 ? head : kNoList});
  if (count() == 0) lists.pop_back();
}

void RelistBlock(const World& world, RowRange rows, ContactBlock& block) {
  block.heads.clear();
  block.lists.clear();
  block.events.clear();
  block.heads.reserve(kBlockRows);
  block.lists.reserve(kBlockRows);
  block.events.reserve(kBlockRows / 4);
  // One agent's partners were found in the order of their rows, and must stay so for the ration.
  std::sort(block.entered.begin(), block.entered.end(), [&](const auto& a, const auto& b) {
    return a.row != b.row ? a.row < b.row : world.row_of_slot[a.value] < world.row_of_slot[b.value];
  });

  bool has_news[kBlockRows] = {};
  for (const ContactBlock::Link& link : block.entered) has_news[link.row - rows.begin] = true;
  Row owners[kBlockRows];
  size_t owner_count = 0;
  for (Row row = rows.begin; row < rows.end; ++row) {
    owners[owner_count] = row;
    owner_count += has_news[row - rows.begin] | (world.agents.trails[row].partners != 0);
  }

  auto next = block.entered.cbegin();
  for (const Row row : std::span(owners, owner_count)) {
    const auto first = next;
    while (next != block.entered.end() && next->row == row) ++next;
    Relist(world, row, {first, next}, block);
  }
}

void PublishLists(const Tick& tick, std::span<ContactBlock> blocks) {
  uint32_t size = 1;
  for (ContactBlock& block : blocks)
    block.first_list = std::exchange(size, size + block.lists.size());
  Slot* partners = tick.world.partners.Overwrite(size);
  Trail* trails = tick.world.agents.trails.Edit();
  partners[0] = 0;
  tick.ForEachBlock(blocks.size(), [&](uint32_t index) {
    const ContactBlock& block = blocks[index];
    std::copy(block.lists.begin(), block.lists.end(), partners + block.first_list);
    for (const ContactBlock::Link& head : block.heads) {
      trails[head.row].partners = head.value == kNoList ? 0 : block.first_list + head.value;
    }
  });
}

void PublishEvents(World& world, std::span<const ContactBlock> blocks) {
  world.events.Overwrite(0);
  for (const Event& event : world.owed_exits.span()) world.events.Append(event);
  world.owed_exits.Overwrite(0);
  for (const ContactBlock& block : blocks) {
    for (const Event& event : block.events) world.events.Append(event);
  }
  Event* events = world.events.Edit();
  std::sort(events, events + world.events.size());
}

}  // namespace

void TrackContacts(const Tick& tick) {
  World& world = tick.world;
  const size_t rows = world.agents.size();
  world.piled_up = false;
  if (!tick.census.has_listeners() && world.partners.size() == 1) {
    PublishEvents(world, {});
    return;
  }
  std::vector<ContactBlock>& storage = tick.scratch.contact_blocks;
  if (storage.size() < BlockCount(rows)) storage.resize(BlockCount(rows));
  const std::span blocks = std::span(storage).first(BlockCount(rows));

  std::atomic<int64_t> budget = PairLimit(world);
  const auto find_entered = [&](std::atomic<int64_t>* limit) {
    tick.ForEachBlock(blocks.size(), [&](uint32_t index) {
      if (limit != nullptr && *limit < 0) return;
      blocks[index].entered.reserve(kBlockRows / 4);
      THRONG_DISPATCH(tick.simd, FindEntered)
      (world, RowsOfBlock(index, rows), limit, blocks[index]);
    });
  };
  find_entered(&budget);
  world.piled_up = budget < 0 && tick.census.has_listeners();
  if (budget < 0) find_entered(nullptr);

  tick.ForEachBlock(blocks.size(), [&](uint32_t index) {
    RelistBlock(world, RowsOfBlock(index, rows), blocks[index]);
  });
  PublishLists(tick, blocks);
  PublishEvents(world, blocks);
}

}  // namespace throng::internal
#endif
