// Persistent contact pairs with enter and exit events, and a skin for hysteresis.

#include "step/broadphase/contact_events.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace throng::internal {

namespace {

// Leaves in `pairs`, in order, the listed pairs that have not parted.
void KeepTouching(const StepContext& step, const AgentTable& agents, RowRange rows,
                  std::vector<PairLink>& pairs, std::vector<Event>& events) {
  // Most lists are this short, and copying so many whatever their length saves a branch.
  constexpr size_t kShort = 3;
  // Few agents may have a list, and which of them is a matter of chance.
  Row listing[kBlockRows];
  size_t listers = 0;
  const uint32_t* const lists = agents.partner_lists.data();
  for (Row row = rows.begin, end = agents.partner_lists.empty() ? 0 : rows.end; row < end; ++row) {
    listing[listers] = row;
    listers += lists[row] != 0 ? 1 : 0;
  }
  size_t count = 0;
  for (const Row row : std::span(listing, listers)) {
    const std::span<const Slot> partners = agents.PartnersOf(row);
    const size_t copied = std::max(partners.size(), kShort);
    if (pairs.size() < count + copied) {
      pairs.reserve(std::bit_ceil(count + copied + kBlockRows));
      pairs.resize(count + copied + kBlockRows / 8);
    }
    PairLink* const to = &pairs[count];
    for (size_t i = 0; i < kShort; ++i) to[i] = {row, partners.data()[i]};
    for (size_t i = kShort; i < copied; ++i) to[i] = {row, partners[i]};
    count += partners.size();
  }
  pairs.resize(DropParted(step, agents, {pairs.data(), count}, events));
}

// Merges the pairs that have entered into `block.pairs`.
void AdmitEntered(const AgentTable& agents, ContactBlock& block, std::vector<Event>& events) {
  std::vector<PairLink>& pairs = block.pairs;
  std::vector<PairLink>& entered = block.entered;
  for (PairLink& link : entered) {
    events.push_back(
        PairEvent(EventKind::kContactEnter, agents.keys[link.row].id, agents.keys[link.other].id));
    link.other = agents.motions[link.other].slot;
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
  block.pairs.reserve(2 * size_t{kBlockRows});
  KeepTouching(step, agents, rows, block.pairs, events);
  AdmitEntered(agents, block, events);
  block.list_size = block.pairs.size();
  Row last = kNoSlot;
  for (const PairLink& pair : block.pairs)
    block.list_size += std::exchange(last, pair.row) != pair.row;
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
    for (const PairLink& pair : blocks[index].pairs) {
      const bool starts = std::exchange(last, pair.row) != pair.row;
      head += (next - head) * starts;
      next += starts;
      partners[next] = pair.other;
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
      FindEntered(step, agents, grid, RowsOfBlock(index, rows), limit, blocks[index].entered);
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