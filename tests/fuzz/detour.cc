#include <cmath>
#include <cstdlib>
#include <set>

#include "import/ground/formats.h"
#include "import/refusal.h"
#include "targets.h"

namespace throng::fuzz {
namespace {

void Require(bool condition, const char* promise) {
  if (condition) return;
  absl::FPrintF(stderr, "broken: %s\n", promise);
  std::abort();
}

void RequireFinite(std::initializer_list<float> values) {
  for (const float value : values) Require(std::isfinite(value), "numbers are finite");
}

void CheckGround(const v1::Scenario& scenario) {
  const v1::GroundSettings& settings = scenario.world().ground();
  RequireFinite({settings.agent_height(), settings.max_step(), settings.inset()});
  Require(settings.max_step() <= settings.agent_height() / 2, "a step is at most half the height");
  Require(!scenario.ground().empty(), "there is ground");
  for (const v1::GroundPiece& piece : scenario.ground()) {
    for (const float value : piece.vertices()) RequireFinite({value});
    for (const uint32_t corner : piece.triangles())
      Require(3 * int64_t{corner} < piece.vertices_size(), "corners are vertices");
  }
}

void CheckAreasAndLinks(const v1::Scenario& scenario) {
  std::set<uint64_t> ids{0};
  for (const v1::Area& area : scenario.areas()) {
    Require(ids.insert(area.id()).second, "each area has an id of its own");
    Require(area.polygon().points_size() >= 3, "an area has three points or more");
    for (const v1::Vec2& point : area.polygon().points())
      RequireFinite({point.x(), point.y(), area.z()});
  }
  ids = {0};
  for (const v1::Link& link : scenario.links()) {
    Require(ids.insert(link.id()).second, "each link has an id of its own");
    for (const v1::Place& end : {link.start(), link.end()})
      RequireFinite({end.x(), end.y(), end.z(), link.seconds()});
  }
}

}  // namespace

void detour(std::string_view bytes) {
  try {
    const v1::Scenario scenario = maps::ImportGround(proto::MapFormat::kDetour, bytes, {}).scenario;
    CheckGround(scenario);
    CheckAreasAndLinks(scenario);
  } catch (const maps::Refusal& refusal) {
    Require(*refusal.what() != '\0', "a refusal has a reason");
  }
}

}  // namespace throng::fuzz
