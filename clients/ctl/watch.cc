#include "absl/strings/ascii.h"
#include "commands.h"
#include "live.h"
#include "throng/proto/errors.h"
#include "throng/proto/json.h"

namespace throng::ctl {
namespace {

absl::StatusOr<v1::View> ViewOf(const WatchOptions& options) {
  v1::View view = options.view;
  for (const std::string& name : options.columns) {
    v1::Column column{};
    if (v1::Column_Parse("COLUMN_" + absl::AsciiStrToUpper(name), &column)) {
      view.add_columns(column);
      continue;
    }
    std::string known;
    for (int i = 1; i < v1::Column_descriptor()->value_count(); ++i) {
      const std::string value(v1::Column_descriptor()->value(i)->name());
      absl::StrAppend(&known, i > 1 ? ", " : "",
                      absl::AsciiStrToLower(value.substr(value.find('_') + 1)));
    }
    return absl::InvalidArgumentError(
        absl::StrCat("--columns has ", proto::Quoted(name), ", but they are ", known));
  }
  return view;
}

}  // namespace

absl::Status Watch(const client::Client& client, const WatchOptions& options) {
  const absl::StatusOr<v1::View> view = ViewOf(options);
  if (!view.ok()) return view.status();
  v1::Open open;
  open.set_world(options.world);
  *open.mutable_view() = *view;
  const auto session = client.Join(open);
  if (!session.ok()) return session.status();

  LiveView live(options.seconds);
  uint64_t events = 0;
  for (uint64_t seen = 0; options.frames == 0 || seen < options.frames; ++seen) {
    const auto next = live.NextFrame(**session);
    if (!next.ok() || !next->has_value()) return next.status();
    const v1::Frame& frame = **next;
    events += frame.events_size();
    if (options.json) {
      absl::PrintF("%s\n", proto::ToJson(frame));
      if (std::fflush(stdout) != 0) return absl::UnavailableError("cannot write to stdout");
    } else {
      live.Show(absl::StrFormat("tick %d | %d agents | step %.2f ms | %d late ticks | %d events",
                                frame.tick(), frame.agent_count(), frame.stats().step_ms(),
                                frame.stats().late_ticks(), events));
    }
  }
  return absl::OkStatus();
}

}  // namespace throng::ctl
