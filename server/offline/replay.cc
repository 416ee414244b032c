#include "offline/replay.h"

#include <algorithm>

#include "offline/exit_status.h"
#include "offline/progress.h"
#include "storage/playback.h"
#include "system/cpu_quota.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"
#include "world/translate.h"

namespace throng::server {
namespace {

// The oldest checkpoint from which this program must get the recorded bits.
absl::StatusOr<Mark> StartOf(const WorldFile& file) {
  THRONG_RETURN_IF_ERROR(file.Verify());
  const absl::StatusOr<std::vector<Mark>> marks = file.Marks();
  THRONG_RETURN_IF_ERROR(marks.status());
  const auto other = std::find_if(marks->rbegin(), marks->rend(), [](const Mark& mark) {
    return mark.simulation_version != kSimulationVersion;
  });
  if (other == marks->rend()) return marks->front();
  const std::string versions = absl::StrFormat("was made by simulation version %d, and this is %d",
                                               other->simulation_version, kSimulationVersion);
  if (other == marks->rbegin())
    return absl::FailedPreconditionError(
        absl::StrCat("it ", versions, ": replay it with the release that made it"));
  Warn(absl::StrFormat("the part before tick %d %s, so it is left out", other.base()->tick,
                       versions));
  return *other.base();
}

}  // namespace

int Replay(const ReplayOptions& options) {
  const Environment environment{
      .threads = ThreadsFor(options.threads), .simd = options.simd, .limits = NoLimits()};
  absl::Status flags = CheckDistinct({options.file, options.outputs.trace, options.outputs.events});
  flags.Update(Simulation::Create({.threads = options.threads, .simd = options.simd}).status());
  if (!flags.ok()) return Fail(kExitBadInput, flags);
  const absl::StatusOr<WorldFile> file = WorldFile::Read(options.file);
  const absl::StatusOr<Mark> start = file.ok() ? StartOf(*file) : file.status();
  if (!start.ok()) return Fail(kExitBadInput, proto::At(options.file, start.status()));

  Recorder recorder;
  absl::Status written = recorder.Open(options.outputs);
  Progress progress(start->tick, file->Head().value_or(v1::WorldHead()).tick());
  const absl::StatusOr<Playback> played = Play(*file, *start, environment, [&](const State& state) {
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
               start->tick, last.tick(), last.agent_count(), HashText(last.Hash()),
               played->hashes_checked);
  return std::fflush(stdout) == 0 ? 0
                                  : Fail(kExitFailure, proto::FileError("write", "the summary"));
}

}  // namespace throng::server
