// Events have a search of their own, on the final positions, since the neighbour lists are capped,
// filtered by collision masks and a tick old. Each agent looks at later rows only, so a pair is
// found once, and by its smaller agent: a huge trigger zone lists nothing. What follows the search
// has one pair in each lane.

#include "step/broadphase/touching_pairs.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/broadphase/touching_pairs.cc"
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

// Pairs are judged this many at a time.
constexpr uint32_t kPairsAtOnce = 256;

// The rows of some pairs, in a form that vectors can fetch by.
struct Pairs {
  // Fills the last vector with a row that exists.
  HWY_INLINE void Pad(size_t count) {
    Store(Ints(0), first + count);
    Store(Ints(0), second + count);
  }

  RecordOffset first[kPairsAtOnce + 2 * kLanes];
  RecordOffset second[kPairsAtOnce + 2 * kLanes];
};

HWY_INLINE Mask AreOnOneFloor(const AgentTable& agents, Floors floors, const RecordOffset* a,
                              const RecordOffset* b) {
  if (!agents.has_levels()) return ~Mask{};
  const Footing* footings = agents.footings.data();
  return Abs(FetchQuad(footings, a).b - FetchQuad(footings, b).b) < floors.reach;
}

// True where either asks for contact events with the other.
HWY_INLINE Mask WantEvents(const AgentTable& agents, const RecordOffset* a, const RecordOffset* b) {
  const Filters first = FetchRecords(agents.filters.data(), a);
  const Filters second = FetchRecords(agents.filters.data(), b);
  return ((first.contact_event_mask & second.layer) | (second.contact_event_mask & first.layer)) !=
         0;
}

// Whether the one has the other among the first three of its partners, which are usually all.
HWY_INLINE Mask ListsEarly(const AgentTable& agents, const RecordOffset* rows,
                           const RecordOffset* others) {
  using Head = std::array<Slot, 4>;
  const Slot* const partners = agents.partners.data();
  const uint32_t* const lists = agents.partner_lists.data();
  const Quad head = Transposed([=](uint32_t lane) {
    return reinterpret_cast<const Head*>(partners + lists[rows[lane] >> kRecordShift]);
  });
  const Ints count = BitsOf(head.a);
  const Ints slot = FetchRecords(agents.motions.data(), others).slot;
  return ((count > 0) & (BitsOf(head.b) == slot)) | ((count > 1) & (BitsOf(head.c) == slot)) |
         ((count > 2) & (BitsOf(head.d) == slot));
}

// The same for the rest of them.
HWY_INLINE bool Lists(const AgentTable& agents, Row row, Row other) {
  const std::span<const Slot> partners = agents.PartnersOf(row);
  return partners.size() > 3 && std::ranges::binary_search(partners, agents.motions[other].slot);
}

// A branch on whether a candidate touches anyone would be unpredictable, so the scan only notes it
// and goes on.
class TouchRecorder {
 public:
  HWY_INLINE TouchRecorder(const AgentTable& agents, Floors floors, bool rationed,
                           std::vector<PairLink>& entered)
      : agents_(agents), floors_(floors), rationed_(rationed), entered_(entered) {}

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

  // Notes which of `others` touch an earlier agent of the vector at `first`. `rows` has the rows of
  // the lanes that count, and a later one than any in the rest.
  HWY_INLINE void Note(Row first, const Bodies& body, Ints rows, RowRange others) {
    const Body* const bodies = agents_.bodies.data();
    Ints row = others.begin;
    for (size_t other = others.begin; other < others.end;) {
      if (count_ > kRoom / 2) Flush();
      uint64_t* next = notes_ + count_;
      uint64_t note = uint64_t{other} << 32;
      const size_t end = std::min<size_t>(others.end, other + kRoom / 2);
      for (; other < end; ++other, note += uint64_t{1} << 32, row = row + 1) {
        const uint32_t lanes = Bits((LengthSquared(body.position - bodies[other].position) <=
                                     Square(body.radius + bodies[other].radius)) &
                                    (rows < row));
        *next = note | lanes;
        firsts_[next - notes_] = first;
        next += lanes != 0;
      }
      count_ = next - notes_;
    }
  }

  // Passes on the pairs that are selected and new.
  HWY_NOINLINE void Flush() {
    Pairs pairs;
    for (uint32_t i = 0; i < count_;) {
      size_t size = 0;
      for (; i < count_ && size < kPairsAtOnce; ++size) {
        uint64_t& note = notes_[i];
        pairs.first[size] = (firsts_[i] + std::countr_zero(note)) << kRecordShift;
        pairs.second[size] = static_cast<Row>(note >> 32) << kRecordShift;
        note &= note - 1;
        i += static_cast<uint32_t>(note) == 0;
      }
      pairs.Pad(size);
      Judge(pairs, size);
    }
    count_ = 0;
  }

  // How many pairs were flushed since the last call.
  HWY_INLINE int64_t TakeSeen() { return std::exchange(seen_, 0); }

 private:
  static constexpr uint32_t kRoom = 256;

  HWY_INLINE void Judge(const Pairs& pairs, size_t size) {
    for (size_t first = 0; first < size; first += 64) {
      uint64_t unknown = 0;
      for (size_t i = first; i < std::min(first + 64, size); i += kLanes) {
        const RecordOffset* a = pairs.first + i;
        const RecordOffset* b = pairs.second + i;
        Mask lanes = FirstLanes(size - i) & AreOnOneFloor(agents_, floors_, a, b);
        seen_ += std::popcount(Bits(lanes));
        lanes = lanes & WantEvents(agents_, a, b);
        if (!agents_.partner_lists.empty())
          lanes = lanes & ~ListsEarly(agents_, a, b) & ~ListsEarly(agents_, b, a);
        unknown |= uint64_t{Bits(lanes)} << (i - first);
      }
      for (const uint32_t i : SetBits(unknown))
        Admit(pairs.first[first + i] >> kRecordShift, pairs.second[first + i] >> kRecordShift);
    }
  }

  HWY_INLINE void Admit(Row a, Row b) {
    const uint32_t lane = a % kLanes;
    if ((full_ >> lane & 1) != 0 || Lists(agents_, a, b) || Lists(agents_, b, a)) return;
    entered_.push_back({a, b});
    if (rationed_ && ++listed_[lane] == kPileRation) full_ |= 1U << lane;
  }

  const AgentTable& agents_;
  const Floors floors_;
  const bool rationed_;
  std::vector<PairLink>& entered_;
  std::array<size_t, kLanes> listed_{};  // For each lane, with its new partners.
  uint32_t full_ = 0;
  int64_t seen_ = 0;
  uint32_t count_ = 0;
  uint64_t notes_[kRoom];  // A candidate's row, over a bit for each lane that touches it.
  Row firsts_[kRoom];      // Where the vector of those lanes starts.
};

}  // namespace

void FindEnteredWide(const AgentTable& agents, Floors floors, const Grid& grid, RowRange rows,
                     std::atomic<int64_t>* budget, std::vector<PairLink>& entered) {
  CandidateFinder finder(agents, grid, rows.begin, Scope::kLaterRows,
                         budget != nullptr ? OverCap::kKeepAll : OverCap::kTrim);
  const auto plan = [](const Tier& own, const Tier& other) {
    return Search{.reach = own.largest_radius + other.largest_radius, .cap = kPileCandidates};
  };
  entered.clear();
  TouchRecorder recorder(agents, floors, budget == nullptr, entered);
  for (Row first = rows.begin; first < rows.end; first += kLanes) {
    if (budget == nullptr) recorder.StartVector({first, std::min(first + kLanes, rows.end)});
    const Bodies body = LoadRecords(&agents.bodies[first]);
    const auto scan = [&](Mask lanes, const Tier& /*own*/,
                          std::span<const CandidateRun> runs) HWY_ATTR {
      for (const CandidateRun& run : runs) {
        if ((Bits(lanes) & ~recorder.full()) == 0) break;
        recorder.Note(first, body, Select(lanes, CountFrom(first), INT32_MAX), run.rows);
      }
    };
    finder.ForEachGroup({first, std::min(first + kLanes, rows.end)}, body.position, plan, scan);
    if (first + kLanes >= rows.end) recorder.Flush();
    // Whether the budget runs out depends on the total alone, not on who spends it first.
    const int64_t seen = recorder.TakeSeen();
    if (budget != nullptr && seen > 0 && budget->fetch_sub(seen) < seen) return;
  }
}

size_t DropPartedWide(const StepContext& step, const AgentTable& agents, std::span<PairLink> links,
                      std::vector<Event>& events) {
  constexpr size_t kAtOnce = 64;
  const Row* const row_of_slot = agents.row_of_slot.data();
  const auto last_row = static_cast<Row>(agents.size() - 1);
  size_t kept = 0;
  for (size_t first = 0; first < links.size(); first += kAtOnce) {
    const size_t size = std::min(links.size() - first, kAtOnce);
    Pairs pairs;
    Slot slots[kAtOnce + kLanes];
    // Slots are in no order, so each of these lookups misses the cache. Here they overlap.
    for (size_t i = 0; i < size; ++i) {
      slots[i] = links[first + i].other;
      pairs.first[i] = links[first + i].row << kRecordShift;
      pairs.second[i] = std::min(row_of_slot[slots[i]], last_row) << kRecordShift;
    }
    pairs.Pad(size);
    Store(Ints(0), slots + size);
    uint64_t parted = 0;
    for (size_t i = 0; i < size; i += kLanes) {
      const RecordOffset* a = pairs.first + i;
      const RecordOffset* b = pairs.second + i;
      const Bodies own = FetchRecords(agents.bodies.data(), a);
      const Bodies other = FetchRecords(agents.bodies.data(), b);
      const Floats reach = (own.radius + other.radius) * (1 + step.settings.contact_skin_ratio);
      const Mask touching = (FetchRecords(agents.motions.data(), b).slot == Load(slots + i)) &
                            WantEvents(agents, a, b) & AreOnOneFloor(agents, step.floors, a, b) &
                            (LengthSquared(own.position - other.position) <= Square(reach));
      parted |= uint64_t{Bits(FirstLanes(size - i) & ~touching)} << i;
    }
    for (const uint32_t i : SetBits(parted)) {
      events.push_back(PairEvent(EventKind::kContactExit, agents.keys[links[first + i].row].id,
                                 agents.id_of_slot[slots[i]]));
    }
    for (size_t i = 0; i < size; ++i, parted >>= 1) {
      links[kept] = links[first + i];
      kept += ~parted & 1;
    }
  }
  return kept;
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(FindEnteredWide);
HWY_EXPORT(DropPartedWide);

void FindEntered(const StepContext& step, const AgentTable& agents, const Grid& grid, RowRange rows,
                 std::atomic<int64_t>* budget, std::vector<PairLink>& entered) {
  THRONG_DISPATCH(step.simd, FindEnteredWide)(agents, step.floors, grid, rows, budget, entered);
}

size_t DropParted(const StepContext& step, const AgentTable& agents, std::span<PairLink> pairs,
                  std::vector<Event>& events) {
  return THRONG_DISPATCH(step.simd, DropPartedWide)(step, agents, pairs, events);
}

}  // namespace throng::internal

#endif
