#include "offline/recorder.h"

#include <charconv>
#include <filesystem>
#include <set>

#include "throng/proto/errors.h"
#include "throng/proto/files.h"
#include "throng/proto/json.h"
#include "world/translate.h"

namespace throng::server {
namespace {

// Floats come out in the fewest digits that read back exactly.
void AppendRow(std::string& text, auto... values) {
  const auto append = [&](auto value) {
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof(digits), value).ptr) += ',';
  };
  (append(values), ...);
  text.back() = '\n';
}

}  // namespace

absl::Status CheckDistinct(std::initializer_list<std::string> paths) {
  std::set<std::filesystem::path> used;
  for (const std::string& path : paths) {
    std::error_code error;
    if (path.empty() || std::filesystem::is_other(path, error)) continue;
    const std::filesystem::path whole =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    if (!error && !used.insert(whole).second) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, " is named twice, so it would be overwritten"));
    }
  }
  return absl::OkStatus();
}

absl::Status Recorder::Output::Open(const std::string& file_path) {
  path = file_path;
  if (path.empty()) return absl::OkStatus();
  file.reset(std::fopen(path.c_str(), "wb"));
  return file != nullptr ? absl::OkStatus() : proto::FileError("write", path);
}

absl::Status Recorder::Output::Write(const std::string& text) const {
  const bool written =
      file == nullptr || std::fwrite(text.data(), 1, text.size(), file.get()) == text.size();
  return written ? absl::OkStatus() : proto::FileError("write", path);
}

absl::Status Recorder::Output::Close() {
  const bool closed = file == nullptr || std::fclose(file.release()) == 0;
  return closed ? absl::OkStatus() : proto::FileError("write", path);
}

absl::Status Recorder::Open(const Paths& paths) {
  THRONG_RETURN_IF_ERROR(trace_.Open(paths.trace));
  THRONG_RETURN_IF_ERROR(events_.Open(paths.events));
  THRONG_RETURN_IF_ERROR(results_.Open(paths.results));
  return trace_.Write("tick,id,x,y,vx,vy,agent_contacts,obstacle_contacts\n");
}

absl::Status Recorder::WriteTrace(const State& state) {
  if (trace_.file == nullptr) return absl::OkStatus();
  std::string text;
  for (size_t i = 0; i < state.agent_count(); ++i) {
    const std::optional<AgentView> agent = state.Find(state.agent(i).id);
    if (!agent) continue;
    const ContactState contact = agent->contact();
    AppendRow(text, state.tick(), agent->id(), agent->position().x, agent->position().y,
              agent->velocity().x, agent->velocity().y, contact.agent_contact_count,
              contact.obstacle_contact_count);
  }
  return trace_.Write(text);
}

absl::Status Recorder::WriteEvents(const State& state) {
  if (events_.file == nullptr) return absl::OkStatus();
  v1::Event message;
  for (const Event& event : state.events()) {
    ToProto(event, state.tick(), message);
    THRONG_RETURN_IF_ERROR(events_.Write(proto::ToJson(message) + '\n'));
  }
  return absl::OkStatus();
}

absl::Status Recorder::WriteResult(const v1::QueryResult& result) {
  return results_.file == nullptr ? absl::OkStatus() : results_.Write(proto::ToJson(result) + '\n');
}

absl::Status Recorder::Close() {
  absl::Status status = trace_.Close();
  status.Update(events_.Close());
  status.Update(results_.Close());
  return status;
}

}  // namespace throng::server
