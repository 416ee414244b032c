// Persistent contact pairs with enter and exit events, and a skin for hysteresis.
//
// Events have a search of their own, on the final positions, since the neighbour lists are capped,
// filtered by collision masks and a tick old. Each agent looks at later rows only, so a pair is
// found once, and by its smaller agent: a huge trigger zone lists nothing.

#include "step/broadphase/contact_events.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/broadphase/contact_events.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
#include "agents/records-inl.h"
#include "step/broadphase/candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// A group with more candidates than this is split. In a pile-up it is also all that an agent sees.
constexpr uint32_t kPileCandidates = 256;

// In a pile-up, an agent that lists this many partners takes no more.
constexpr size_t kPileRation = 32;

HWY_INLINE bool Lists(const AgentTable& agents, Row row, Slot partner) {
  // Most lists are this short, and a search without branches is several times as fast.
  constexpr size_t kShort = 4;
  const std::span<const Slot> partners = agents.PartnersOf(row);
  if (partners.size() > kShort)
    return std::binary_search(partners.begin(), partners.end(), partner);
  bool found = false;
  for (size_t i = 0; i < kShort; ++i)
    found |= (i < partners.size()) & (partners.data()[i] == partner);
  return found;
}

// A branch on whether a candidate touches anyone would be unpredictable, so the scan only notes it
// and goes on.
class TouchRecorder {
 public:
  HWY_INLINE TouchRecorder(const AgentTable& agents, Floors floors, bool rationed,
                           ContactBlock& block)
      : agents_(agents), floors_(floors), rationed_(rationed), block_(block) {}

  // The lanes of the current vector whose agents can take no more partners.
  HWY_INLINE uint32_t full() const { return full_; }

  // With a ration, call it before each vector.
  HWY_INLINE void StartVector(RowRange rows) {
    Flush();
    full_ = 0;
    for (uint32_t lane = 0; lane < rows.size(); ++lane) {
      listed_[lane] = agents_.PartnersOf(rows.begin + lane).size();
      if (listed_[lane] >= kPileRation) full_ |= 1U << lane;
    }
  }

  // `touching(other)` gives the lanes of the vector at `first` that touch the row `other`.
  template <typename Test>
  HWY_INLINE void Note(Row first, RowRange others, const Test& touching) {
    for (Row other = others.begin; other < others.end;) {
      if (count_ > kRoom / 2) Flush();
      Entry* next = notes_ + count_;
      for (const Row end = std::min(others.end, other + kRoom / 2); other < end; ++other) {
        const uint32_t lanes = touching(other);
        *next = {first, lanes, other};
        next += lanes != 0;
      }
      count_ = next - notes_;
    }
  }

  // Passes on the pairs that are selected and new.
  HWY_NOINLINE void Flush() {
    for (uint32_t i = 0; i < count_;) {
      Entry& note = notes_[i];
      const int lane = std::countr_zero(note.lanes);
      const Row a = note.first + lane;
      const Row b = note.other;
      note.lanes &= note.lanes - 1;
      i += note.lanes == 0;
      if ((full_ >> lane & 1) != 0 || !floors_.AreOne(agents_.LevelOf(a), agents_.LevelOf(b)))
        continue;
      ++seen_;
      const Slot slot = agents_.motions[b].slot;
      const bool known = Lists(agents_, a, slot) | Lists(agents_, b, agents_.motions[a].slot);
      if (known || !WantEvents(agents_.filters[a], agents_.filters[b])) continue;
      block_.entered.push_back({a, b});
      if (rationed_ && ++listed_[lane] == kPileRation) full_ |= 1U << lane;
    }
    count_ = 0;
  }

  // How many pairs were flushed since the last call.
  HWY_INLINE int64_t TakeSeen() { return std::exchange(seen_, 0); }

 private:
  static constexpr uint32_t kRoom = 256;

  struct Entry {
    Row first;
    uint32_t lanes;
    Row other;
  };

  const AgentTable& agents_;
  const Floors floors_;
  const bool rationed_;
  ContactBlock& block_;
  std::array<size_t, kLanes> listed_{};  // For each lane, with its new partners.
  uint32_t full_ = 0;
  int64_t seen_ = 0;
  uint32_t count_ = 0;
  Entry notes_[kRoom];
};

}  // namespace

// Lists the pairs that touch and were not touching. `budget` is how many more touching pairs, new
// or not, the world may have; the search gives up when it is spent. Without one, it is rationed.
void FindEntered(const AgentTable& agents, Floors floors, const Grid& grid, RowRange rows,
                 std::atomic<int64_t>* budget, ContactBlock& block) {
  CandidateFinder finder(agents, grid, rows.begin, Scope::kLaterRows,
                         budget != nullptr ? OverCap::kKeepAll : OverCap::kTrim);
  const auto plan = [](const Tier& own, const Tier& other) {
    return Search{.reach = own.largest_radius + other.largest_radius, .cap = kPileCandidates};
  };
  block.entered.clear();
  TouchRecorder recorder(agents, floors, budget == nullptr, block);
  const Body* bodies = agents.bodies.data();
  for (Row first = rows.begin; first < rows.end; first += kLanes) {
    if (budget == nullptr) recorder.StartVector({first, std::min(first + kLanes, rows.end)});
    const Bodies body = LoadRecords(bodies + first);
    const auto scan = [&](Mask lanes, const Tier& /*own*/, std::span<const CandidateRun> runs)
                          HWY_ATTR {
                            const uint32_t wanted = Bits(lanes);
                            const auto touching = [&](Row row) HWY_ATTR {
                              const Body& other = bodies[row];
                              const uint32_t earlier = (1U << std::min(row - first, kLanes)) - 1;
                              const Mask touches = LengthSquared(body.position - other.position) <=
                                                   Square(body.radius + other.radius);
                              return wanted & earlier & Bits(touches);
                            };
                            for (const CandidateRun& run : runs) {
                              if ((wanted & ~recorder.full()) == 0) break;
                              recorder.Note(first, run.rows, touching);
                            }
                          };
    finder.ForEachGroup({first, std::min(first + kLanes, rows.end)}, body.position, plan, scan);
    if (first + kLanes >= rows.end) recorder.Flush();
    // Whether the budget runs out depends on the total alone, not on who spends it first.
    const int64_t seen = recorder.TakeSeen();
    if (budget != nullptr && seen > 0 && budget->fetch_sub(seen) < seen) return;
  }
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(FindEntered);

namespace {

using Link = ContactBlock::Link;

// Without branches, so that the lookups of one pair overlap those of the next.
bool StillTouching(const StepContext& step, const AgentTable& agents, Row row, Slot partner) {
  const Row other = std::min<Row>(agents.row_of_slot[partner], agents.size() - 1);
  const Vec2 offset = agents.bodies[row].position - agents.bodies[other].position;
  const float reach = (agents.bodies[row].radius + agents.bodies[other].radius) *
                      (1 + step.settings.contact_skin_ratio);
  return (agents.motions[other].slot == partner) &
         WantEvents(agents.filters[row], agents.filters[other]) &
         step.floors.AreOne(agents.LevelOf(row), agents.LevelOf(other)) &
         (Dot(offset, offset) <= reach * reach);
}

void Report(const AgentTable& agents, EventKind kind, const Link& pair,
            std::vector<Event>& events) {
  events.push_back(PairEvent(kind, agents.keys[pair.row].id, agents.id_of_slot[pair.value]));
}

// Leaves in `block.pairs`, in order, the listed pairs that have not parted.
void KeepTouching(const StepContext& step, const AgentTable& agents, RowRange rows,
                  ContactBlock& block, std::vector<Event>& events) {
  std::vector<Link>& pairs = block.pairs;
  constexpr size_t kShort = 4;
  size_t count = 0;
  for (Row row = rows.begin; row < rows.end; ++row) {
    const std::span<const Slot> partners = agents.PartnersOf(row);
    const size_t copied = std::max(partners.size(), kShort);
    if (pairs.size() < count + copied) {
      pairs.reserve(std::bit_ceil(count + copied + kBlockRows));
      pairs.resize(count + copied + kBlockRows / 8);
    }
    for (size_t i = 0; i < kShort; ++i) pairs[count + i] = {row, partners.data()[i]};
    for (size_t i = kShort; i < copied; ++i) pairs[count + i] = {row, partners[i]};
    count += partners.size();
  }
  size_t kept = 0;
  for (const Link pair : std::span(pairs).first(count)) {
    if (StillTouching(step, agents, pair.row, pair.value)) {
      pairs[kept++] = pair;
    } else {
      Report(agents, EventKind::kContactExit, pair, events);
    }
  }
  pairs.resize(kept);
}

// Merges the pairs that have entered into `block.pairs`.
void AdmitEntered(const AgentTable& agents, ContactBlock& block, std::vector<Event>& events) {
  std::vector<Link>& pairs = block.pairs;
  std::vector<Link>& entered = block.entered;
  for (Link& link : entered) {
    link.value = agents.motions[link.value].slot;
    Report(agents, EventKind::kContactEnter, link, events);
  }
  std::sort(entered.begin(), entered.end());

  size_t admitted = entered.size();
  size_t kept = pairs.size();
  pairs.resize(kept + admitted);
  for (; admitted > 0; --admitted) {
    for (; kept > 0 && entered[admitted - 1] < pairs[kept - 1]; --kept)
      pairs[kept - 1 + admitted] = pairs[kept - 1];
    pairs[kept - 1 + admitted] = entered[admitted - 1];
  }
}

void UpdatePairs(const StepContext& step, const AgentTable& agents, RowRange rows,
                 ContactBlock& block, std::vector<Event>& events) {
  events.reserve(kBlockRows / 2);
  KeepTouching(step, agents, rows, block, events);
  AdmitEntered(agents, block, events);
  block.list_size = block.pairs.size();
  Row last = kNoSlot;
  for (const Link& pair : block.pairs) block.list_size += std::exchange(last, pair.row) != pair.row;
}

void PublishLists(const Workers& workers, std::span<ContactBlock> blocks, AgentTable& agents) {
  uint32_t size = 1;
  for (ContactBlock& block : blocks) block.first_list = std::exchange(size, size + block.list_size);
  Slot* partners = agents.partners.Overwrite(size);
  uint32_t* lists = agents.partner_lists.Overwrite(agents.size());
  partners[0] = 0;
  workers.ForEachBlock(blocks.size(), [&](uint32_t index) {
    const RowRange rows = RowsOfBlock(index, agents.size());
    std::fill(lists + rows.begin, lists + rows.end, 0);
    Row last = kNoSlot;
    uint32_t head = 0;
    uint32_t next = blocks[index].first_list;
    for (const Link& pair : blocks[index].pairs) {
      const bool starts = std::exchange(last, pair.row) != pair.row;
      head += (next - head) * starts;
      next += starts;
      partners[next] = pair.value;
      partners[head] = next++ - head;
      lists[pair.row] = head;
    }
  });
}

}  // namespace

int64_t PairLimit(const Limits& limits, size_t agents) {
  // A packed crowd has three pairs for each agent. The rest is for trigger zones and spawn piles.
  constexpr int64_t kPairsPerAgent = 8;
  constexpr int64_t kSparePairs = 500'000;
  if (limits.max_contact_pairs != 0) return limits.max_contact_pairs;
  return kSparePairs + kPairsPerAgent * static_cast<int64_t>(agents);
}

bool TrackContacts(const StepContext& step, const Grid& grid, const Limits& limits,
                   AgentTable& agents, EventBuffers& events, std::vector<ContactBlock>& scratch) {
  const size_t rows = agents.size();
  if (scratch.size() < BlockCount(rows)) scratch.resize(BlockCount(rows));
  const std::span blocks = std::span(scratch).first(BlockCount(rows));

  std::atomic<int64_t> budget = PairLimit(limits, rows);
  const auto find_entered = [&](std::atomic<int64_t>* limit) {
    step.workers.ForEachBlock(blocks.size(), [&](uint32_t index) {
      if (limit != nullptr && *limit < 0) return;
      blocks[index].entered.reserve(kBlockRows / 4);
      THRONG_DISPATCH(step.simd, FindEntered)
      (agents, step.floors, grid, RowsOfBlock(index, rows), limit, blocks[index]);
    });
  };
  find_entered(&budget);
  const bool rationed = budget < 0;
  if (rationed) find_entered(nullptr);

  step.workers.ForEachBlock(blocks.size(), [&](uint32_t index) {
    UpdatePairs(step, agents, RowsOfBlock(index, rows), blocks[index], events[index]);
  });
  PublishLists(step.workers, blocks, agents);
  return rationed;
}

}  // namespace throng::internal
#endif
