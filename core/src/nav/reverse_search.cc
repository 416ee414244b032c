#include "nav/reverse_search.h"

#include <algorithm>
#include <bit>

namespace throng::internal {
namespace {

// Checking whether the answer is final after every corner would cost more than the search.
constexpr size_t kCornersBetweenAsks = 32;
constexpr Work kWorkPerCorner = 8;
constexpr size_t kLinksPerWork = 4;

}  // namespace

Work ReverseSearch::Seed() {
  if (seeds_) return 0;
  Terrain terrain = graph_.terrain();
  seeds_ = terrain.Fits(goal_) ? graph_.LookAround(goal_, terrain) : Sighting{};
  pages_.resize((graph_.size() + kPageSize - 1) / kPageSize);
  for (const uint32_t corner : seeds_->corners())
    Offer(corner, Length(graph_[corner].position - goal_), kGoal);
  return terrain.work + pages_.size() / kPageSize;
}

ReverseSearch::Entry& ReverseSearch::Edit(uint32_t corner) {
  std::unique_ptr<Page>& page = pages_[corner / kPageSize];
  if (page == nullptr) {
    page = std::make_unique<Page>();
    ++page_count_;
  }
  return (*page)[corner % kPageSize];
}

void ReverseSearch::Offer(uint32_t corner, float distance, uint32_t next) {
  Entry& entry = Edit(corner);
  if (distance >= entry.distance || (entry.next & kSettled) != 0) return;
  entry = {distance, next};
  const float estimate = distance + Length(graph_[corner].position - focus_);
  frontier_.push_back(uint64_t{std::bit_cast<uint32_t>(estimate)} << 32 | corner);
  std::push_heap(frontier_.begin(), frontier_.end(), std::greater());
}

Work ReverseSearch::Settle(size_t corners) {
  Work work = 0;
  while (corners > 0 && !frontier_.empty()) {
    const auto corner = static_cast<uint32_t>(frontier_.front());
    const float distance = DistanceFrom(corner);
    Edit(corner).next |= kSettled;
    // The one at the top is never settled, so that it bounds all that are left.
    while (!frontier_.empty() && IsSettled(static_cast<uint32_t>(frontier_.front()))) {
      std::pop_heap(frontier_.begin(), frontier_.end(), std::greater());
      frontier_.pop_back();
    }
    const std::span links = graph_.LinksOf(corner);
    for (const CornerGraph::Link link : links) Offer(link.to, distance + link.length, corner);
    work += kWorkPerCorner + links.size() / kLinksPerWork;
    ++settled_;
    --corners;
  }
  if (frontier_.empty()) frontier_.shrink_to_fit();
  return work;
}

bool ReverseSearch::InRegion(uint32_t corner) const {
  return std::any_of(seeds_->corners().begin(), seeds_->corners().end(), [&](uint32_t seed) {
    return graph_.RegionOf(seed) == graph_.RegionOf(corner);
  });
}

bool ReverseSearch::Serves(const Sighting& sighting) const {
  return std::any_of(sighting.corners().begin(), sighting.corners().end(),
                     [&](uint32_t corner) { return InRegion(corner); });
}

ReverseSearch::Answer ReverseSearch::Ask(Vec2 eye, const Sighting& sighting) const {
  const float frontier = frontier_.empty()
                             ? Entry{}.distance
                             : std::bit_cast<float>(static_cast<uint32_t>(frontier_.front() >> 32));
  Answer answer;
  float best = Entry{}.distance;
  float best_unsettled = best;
  for (const uint32_t corner : sighting.corners()) {
    const Vec2 position = graph_[corner].position;
    const float way = Length(position - eye);
    if (IsSettled(corner) && way + DistanceFrom(corner) < best) {
      best = way + DistanceFrom(corner);
      answer.corner = corner;
    } else if (!IsSettled(corner) && InRegion(corner)) {
      best_unsettled = std::min(best_unsettled, way + std::max(frontier - Length(position - focus_),
                                                               Length(position - goal_)));
    }
  }
  answer.final = best <= best_unsettled;
  return answer;
}

Work ReverseSearch::SpreadFor(Vec2 eye, const Sighting& sighting, Work budget) {
  Work work = 0;
  while (work < budget && !Ask(eye, sighting).final)
    work += sighting.count + Settle(kCornersBetweenAsks);
  return work;
}

size_t ReverseSearch::bytes() const {
  constexpr size_t kOverhead = 256;
  return kOverhead + sizeof(uint64_t) * (pages_.size() + 2 * frontier_.size()) +
         sizeof(Page) * page_count_;
}

}  // namespace throng::internal
