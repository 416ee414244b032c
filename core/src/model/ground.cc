#include "throng/ground.h"

#include "absl/strings/str_format.h"
#include "model/checks.h"
#include "throng/agent.h"
#include "throng/area.h"

namespace throng {

using internal::CheckHeight;
using internal::CheckRange;
using internal::FirstError;

absl::Status Validate(const Ground& ground) {
  for (const Place& vertex : ground.vertices) {
    absl::Status status = FirstError(
        {ValidatePosition("a vertex", vertex.position), CheckHeight("a vertex's z", vertex.z)});
    if (!status.ok()) return status;
  }
  for (const std::array<uint32_t, 3>& triangle : ground.triangles) {
    const uint32_t highest = std::max({triangle[0], triangle[1], triangle[2]});
    if (highest < ground.vertices.size()) continue;
    return absl::InvalidArgumentError(absl::StrFormat(
        "a triangle names vertex %d, but there are only %d", highest, ground.vertices.size()));
  }
  return FirstError({CheckRange("agent_height", ground.agent_height, kMinRadius, kMaxRadius),
                     CheckRange("max_step", ground.max_step, 0, ground.agent_height / 2),
                     CheckRange("inset", ground.inset, 0, kMaxRadius)});
}

absl::Status Validate(const Link& link) {
  return FirstError({internal::CheckId(link.id), ValidatePosition("start", link.start.position),
                     ValidatePosition("end", link.end.position),
                     CheckHeight("start_z", link.start.z), CheckHeight("end_z", link.end.z),
                     CheckRange("seconds", link.seconds, 0, kMaxLinkSeconds)});
}

}  // namespace throng
