// Which reader each kind of 3D level goes to, and which flags it takes.

#include "import/ground/formats.h"

#include "import/ground/bake.h"
#include "import/ground/detour.h"
#include "import/refusal.h"
#include "throng/proto/files.h"

namespace throng::maps {
namespace {

using proto::MapFormat;

void RefuseIf(bool given, const char* flag, const char* reason) {
  if (given) Refuse("%s; leave out %s", reason, flag);
}

void RefuseBakeFlags(const ImportOptions& options, const char* reason) {
  RefuseIf(options.up.has_value(), "--up", reason);
  RefuseIf(options.mirror_x, "--mirror-x", reason);
  RefuseIf(options.max_slope.has_value(), "--max-slope", reason);
  RefuseIf(options.cell_size.has_value(), "--cell-size", reason);
}

void RefuseDetourFlags(const ImportOptions& options) {
  RefuseIf(!options.area_costs.empty(), "--area-cost", "only a Detour tile set has area ids");
  RefuseIf(options.link_speed.has_value(), "--link-speed", "only a Detour tile set has links");
}

GroundLevel Read(MapFormat format, std::string_view bytes, const ImportOptions& options) {
  RefuseIf(!options.levels.empty(), "--level", "only an LDtk project has levels");
  RefuseIf(options.smooth, "--smooth", "a 3D level has no staircases of cells");
  if (format == MapFormat::kDetour) {
    RefuseIf(!options.layers.empty(), "--layer", "a Detour tile set has no layers");
    RefuseBakeFlags(options, "a Detour tile set is baked already");
    return ReadDetour(bytes, options);
  }
  RefuseDetourFlags(options);
  if (format == MapFormat::kGltf) return Bake(ReadGltf(bytes, options), "a glTF scene", options);
  std::string buffer;
  return Bake(ReadObj(OrRefuse(proto::AsUtf8(bytes, buffer)), options), "an OBJ model", options);
}

}  // namespace

bool HasGround(MapFormat format) {
  return format == MapFormat::kObj || format == MapFormat::kGltf || format == MapFormat::kDetour;
}

ImportedMap ImportGround(MapFormat format, std::string_view bytes, const ImportOptions& options) {
  // Seen from above, a right-handed level with y up has its z growing down the screen.
  const bool y_down = (options.up != UpAxis::kZ) != options.mirror_x;
  return BuildScenario(Read(format, bytes, options), y_down);
}

void RefuseGroundFlags(const ImportOptions& options) {
  constexpr char kReason[] = "this kind of map is flat";
  RefuseIf(options.agent_height.has_value(), "--agent-height", kReason);
  RefuseIf(options.max_step.has_value(), "--max-step", kReason);
  RefuseBakeFlags(options, kReason);
  RefuseDetourFlags(options);
}

}  // namespace throng::maps
