#include "offline/replay.h"

#include <algorithm>

#include "offline/exit_status.h"
#include "offline/progress.h"
#include "storage/playback.h"
#include "system/quotas.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"
#include "world/translate.h"

namespace throng::server {
namespace {

// The checkpoints to restore, oldest first and each of another tick. Another simulation version's
// motion cannot be repeated, so each of its checkpoints brings the replay back to what happened.
absl::StatusOr<std::vector<Mark>> StartsOf(const WorldFile& file) {
  THRONG_RETURN_IF_ERROR(file.Verify());
  const absl::StatusOr<std::vector<Mark>> marks = file.Marks();
  THRONG_RETURN_IF_ERROR(marks.status());
  std::vector<Mark> starts;
  for (const Mark& mark : *marks) {
    if (!starts.empty() && mark.FollowsExactlyFrom(starts.back())) continue;
    if (!starts.empty() && mark.tick <= starts.back().tick) starts.pop_back();
    starts.push_back(mark);
  }
  return starts;
}

absl::StatusOr<Playback> PlayAll(const WorldFile& file, std::span<const Mark> starts,
                                 const Environment& environment,
                                 absl::FunctionRef<absl::Status(const State&)> observe) {
  uint64_t hashes_checked = 0;
  for (; starts.size() > 1; starts = starts.subspan(1)) {
    const absl::StatusOr<Playback> part = Play(file, starts[0], starts[1], environment, observe);
    THRONG_RETURN_IF_ERROR(part.status());
    hashes_checked += part->hashes_checked;
  }
  absl::StatusOr<Playback> last = Play(file, starts[0], std::nullopt, environment, observe);
  if (last.ok()) last->hashes_checked += hashes_checked;
  return last;
}

// False if there are none.
bool WarnOfUncheckedTicks(std::span<const Mark> starts, uint64_t last_tick) {
  bool any = false;
  for (auto start = starts.begin(), end = start; start != starts.end(); start = end) {
    while (end != starts.end() && end->simulation_version == start->simulation_version) ++end;
    if (start->simulation_version == kSimulationVersion) continue;
    any = true;
    Warn(absl::StrFormat(
        "ticks %d to %d were made by simulation version %d, and this is %d: their hashes could not "
        "be checked, and between the stored checkpoints (%d) the motion may differ",
        start->tick, end != starts.end() ? end->tick - 1 : last_tick, start->simulation_version,
        kSimulationVersion, end - start));
  }
  return any;
}

}  // namespace

int Replay(const ReplayOptions& options) {
  const Environment environment{.threads = ThreadsFor(options.threads),
                                .simd = options.simd,
                                .limits = NoLimits(),
                                .track_headings = options.outputs.has_headings()};
  absl::Status flags = CheckDistinct({options.file, options.outputs.trace, options.outputs.events});
  flags.Update(Simulation::Create({.threads = options.threads, .simd = options.simd}).status());
  if (!flags.ok()) return Fail(kExitBadInput, flags);
  const absl::StatusOr<WorldFile> file = WorldFile::Read(options.file);
  const absl::StatusOr<std::vector<Mark>> starts = file.ok() ? StartsOf(*file) : file.status();
  if (!starts.ok()) return Fail(kExitBadInput, proto::At(options.file, starts.status()));
  const uint64_t first_tick = starts->front().tick;

  Recorder recorder;
  absl::Status written = recorder.Open(options.outputs);
  Progress progress(first_tick, file->Head().value_or(v1::WorldHead()).tick());
  const absl::StatusOr<Playback> played =
      PlayAll(*file, *starts, environment, [&](const State& state) {
        progress.Show(state.tick());
        if (written.ok()) written = recorder.WriteTrace(state);
        if (written.ok()) written = recorder.WriteEvents(state);
        return written;
      });
  progress.Clear();
  written.Update(recorder.Close());
  if (!written.ok()) return Fail(kExitFailure, written);
  if (!played.ok()) {
    return Fail(absl::IsAborted(played.status()) ? kExitFailure : kExitBadInput,
                proto::At(options.file, played.status()));
  }
  const State& last = played->world.state();
  absl::PrintF(R"({"first_tick":%d,"ticks":%d,"agents":%d,"hash":"%s","hashes_checked":%d})"
               "\n",
               first_tick, last.tick(), last.agent_count(), HashText(last.Hash()),
               played->hashes_checked);
  if (std::fflush(stdout) != 0) return Fail(kExitFailure, proto::FileError("write", "the summary"));
  return WarnOfUncheckedTicks(*starts, last.tick()) ? kExitUnchecked : 0;
}

}  // namespace throng::server
