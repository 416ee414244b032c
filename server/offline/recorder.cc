#include "offline/recorder.h"

#include <algorithm>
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
void AppendValues(std::string& text, auto... values) {
  const auto append = [&](auto value) {
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof(digits), value).ptr) += ',';
  };
  (append(values), ...);
}

struct ExtraColumn {
  const char* name;
  float (AgentView::*value)() const;
};

constexpr ExtraColumn kExtraColumns[] = {{"z", &AgentView::z}, {"heading", &AgentView::heading}};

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

std::vector<std::string> Recorder::ExtraColumnNames() {
  std::vector<std::string> names;
  for (const ExtraColumn& column : kExtraColumns) names.emplace_back(column.name);
  return names;
}

absl::Status Recorder::Open(const Outputs& outputs) {
  THRONG_RETURN_IF_ERROR(trace_.Open(outputs.trace));
  THRONG_RETURN_IF_ERROR(events_.Open(outputs.events));
  THRONG_RETURN_IF_ERROR(results_.Open(outputs.results));
  std::string header = "tick,id,x,y,vx,vy,agent_contacts,obstacle_contacts";
  for (const std::string& name : outputs.extra_columns) {
    header += ',' + name;
    extra_columns_.push_back(std::ranges::find(kExtraColumns, name, &ExtraColumn::name)->value);
  }
  return trace_.Write(header + '\n');
}

absl::Status Recorder::WriteTrace(const State& state) {
  if (trace_.file == nullptr) return absl::OkStatus();
  std::string text;
  for (size_t i = 0; i < state.agent_count(); ++i) {
    const std::optional<AgentView> agent = state.Find(state.agent(i).id);
    if (!agent) continue;
    const ContactState contact = agent->contact();
    AppendValues(text, state.tick(), agent->id(), agent->position().x, agent->position().y,
                 agent->velocity().x, agent->velocity().y, contact.agent_contact_count,
                 contact.obstacle_contact_count);
    for (const auto value : extra_columns_) AppendValues(text, ((*agent).*value)());
    text.back() = '\n';
  }
  return trace_.Write(text);
}

absl::Status Recorder::WriteEvents(const State& state) {
  if (events_.file == nullptr) return absl::OkStatus();
  for (const Event& event : state.events()) {
    v1::Event message;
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
