#include "agents/population_stats.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/float_bits.h"
#include "base/hash.h"

namespace throng::internal {
namespace {

// Positive floats order like their bits, so the exponent and four bits of mantissa are a bucket.
constexpr int kDroppedBits = 19;
constexpr int32_t kFirstBucket = std::bit_cast<int32_t>(0x1p-10F) >> kDroppedBits;

// Fixed-point steps in one square unit. The smallest radius still counts for about a million.
constexpr double kAreaUnits = 0x1p40;

constexpr double kSpeedUnits = 0x1p20;

int BucketOf(float radius) {
  return ((std::bit_cast<int32_t>(radius) - 1) >> kDroppedBits) + 1 - kFirstBucket;
}

float UpperEdge(int bucket) {
  return std::bit_cast<float>((bucket + kFirstBucket) << kDroppedBits);
}

}  // namespace

void PopulationStats::Count(const AgentInputs& agent, const IntentPool& intents, int32_t change) {
  if (agent.filter.layer == 0 || agent.filter.collision_mask != kAllLayers) selective_ += change;
  const int bucket = BucketOf(agent.body.radius);
  all_[bucket] += change;
  all_count_ += change;
  THRONG_ASSERT(all_[bucket] >= 0);
  const int64_t radius_bits = std::bit_cast<int32_t>(agent.body.radius);
  radius_sum_ += radius_bits * change;
  radius_squares_ += radius_bits * radius_bits * change;
  if (agent.filter.maximum_correction_speed > 0) correction_capped_ += change;
  masses_[std::bit_cast<uint32_t>(agent.body.mass) >> kMantissaBits] += change;
  if (agent.motion.priority() != 0 || agent.motion.Has(Motion::kPushesOthers))
    privileged_ += change;
  if (agent.filter.contact_event_mask != 0) listeners_ += change;
  if (agent.tag.team != 0) teamed_ += change;
  if (agent.tag.holds()) holders_ += change;
  if (agent.locomotion.is_vehicle()) vehicles_ += change;
  if (agent.locomotion.speed_scale != 1 || agent.privilege.max_speed != kNoLimit) scaled_ += change;
  if (agent.sensor.radius > 0) sensors_ += change;
  CountOrder(agent, intents, change);
  if (agent.filter.layer == 0 || agent.filter.collision_mask == 0) return;
  colliding_[bucket] += change;
  colliding_count_ += change;
}

void PopulationStats::CountOrder(const AgentInputs& agent, const IntentPool& intents,
                                 int32_t change) {
  if (agent.goal.Is(Fact::kNavigates)) navigators_ += change;
  if (agent.goal.Is(IntentKind::kFollow))
    (agent.goal.Is(Fact::kPursues) ? pursuers_ : followers_) += change;
  if (agent.goal.Is(Fact::kWanders)) wanderers_ += change;
  if (agent.filter.layer == 0 || agent.filter.collision_mask == 0 ||
      !agent.goal.Is(IntentKind::kDestination, IntentKind::kFollow)) {
    return;
  }
  ordered_ += change;
  total_speed_ += static_cast<int64_t>(agent.goal.speed * kSpeedUnits) * change;
  if (agent.goal.Is(IntentKind::kFollow, Fact::kWanders) || intents[agent.progress.order].patrol)
    return;
  const auto entry =
      area_sent_to_.try_emplace(KeyOf(intents.RouteOf(agent.progress.order).back()), 0).first;
  const double radius = agent.body.radius;
  const double area = radius * radius * kAreaUnits;
  // The direct conversion is a slow library call.
  entry->second +=
      (area < 0x1p63 ? absl::int128(static_cast<int64_t>(area)) : absl::int128(area)) * change;
  if (entry->second == 0) area_sent_to_.erase(entry);
}

bool PopulationStats::AllHaveOneRadius() const {
  return radius_squares_ * all_count_ == radius_sum_ * radius_sum_;
}

bool PopulationStats::AllArePeers(float ratio) const {
  const auto is_used = [](int32_t count) { return count > 0; };
  const auto lightest = std::ranges::find_if(masses_, is_used);
  const auto past_heaviest = std::find_if(masses_.rbegin(), masses_.rend(), is_used).base();
  return privileged_ == 0 && std::ldexp(1.0F, static_cast<int>(past_heaviest - lightest)) <= ratio;
}

float PopulationStats::MeanSpeed() const {
  if (ordered_ == 0) return 0;
  return static_cast<float>(static_cast<double>(total_speed_) / kSpeedUnits / ordered_);
}

float PopulationStats::CrowdRadiusAt(Vec2 point) const {
  const auto entry = area_sent_to_.find(KeyOf(point));
  if (entry == area_sent_to_.end()) return 0;
  return static_cast<float>(std::sqrt(static_cast<double>(entry->second) / kAreaUnits));
}

float PopulationStats::TypicalRadius(float current) const {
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

float PopulationStats::LargestRadiusUpTo(float bound) const {
  int bucket = std::clamp(BucketOf(bound), 0, kBuckets - 1);
  while (bucket > 0 && all_[bucket] == 0) --bucket;
  return std::min(bound, UpperEdge(bucket));
}

}  // namespace throng::internal
