#include "state/census.h"

#include <algorithm>
#include <bit>

namespace throng::internal {
namespace {

// Positive floats order like their bits, so the exponent and four bits of mantissa are a bucket.
constexpr int kDroppedBits = 19;
constexpr int32_t kFirstBucket = std::bit_cast<int32_t>(0x1p-10F) >> kDroppedBits;

int BucketOf(float radius) {
  return ((std::bit_cast<int32_t>(radius) - 1) >> kDroppedBits) + 1 - kFirstBucket;
}

float UpperEdge(int bucket) {
  return std::bit_cast<float>((bucket + kFirstBucket) << kDroppedBits);
}

}  // namespace

void Census::Count(const Agent& agent, int32_t change) {
  const int bucket = BucketOf(agent.radius);
  all_[bucket] += change;
  all_count_ += change;
  if (agent.layer != 0 && agent.collision_mask != 0) {
    colliding_[bucket] += change;
    colliding_count_ += change;
  }
  if (agent.contact_event_mask != 0) listeners_ += change;
}

float Census::TypicalRadius(float current) const {
  if (all_count_ == 0) return current;
  const Histogram& counts = colliding_count_ > 0 ? colliding_ : all_;
  const int32_t total = colliding_count_ > 0 ? colliding_count_ : all_count_;
  const auto radius_at = [&](int32_t rank) {
    int bucket = 0;
    for (int32_t seen = counts[0]; seen <= rank; seen += counts[bucket]) ++bucket;
    return UpperEdge(bucket);
  };
  const bool still_typical = radius_at(total / 3) <= current && current <= radius_at(total * 2 / 3);
  return still_typical ? current : radius_at((total - 1) / 2);
}

float Census::LargestRadiusUpTo(float bound) const {
  int bucket = std::clamp(BucketOf(bound), 0, kBuckets - 1);
  while (bucket > 0 && all_[bucket] == 0) --bucket;
  return std::min(bound, UpperEdge(bucket));
}

}  // namespace throng::internal
