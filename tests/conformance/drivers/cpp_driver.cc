// Puts the C++ client under the conformance list. driver.py describes the protocol.

#include <deque>
#include <functional>
#include <iostream>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "throng/client/client.h"
#include "throng/client/mirror.h"
#include "throng/client/travel.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"

namespace throng::client {
namespace {

using std::chrono::milliseconds;
using Words = std::vector<std::string>;
using Reply = absl::StatusOr<Words>;

template <typename Message>
Message Parse(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes))
    throw std::invalid_argument("not " + std::string(message.GetTypeName()));
  return message;
}

template <typename Message>
Reply One(const absl::StatusOr<Message>& result) {
  if (!result.ok()) return result.status();
  return Words{result->SerializeAsString()};
}

template <typename List>
Reply Many(const absl::StatusOr<List>& result) {
  if (!result.ok()) return result.status();
  Words words;
  for (const auto& message : *result) words.push_back(message.SerializeAsString());
  return words;
}

v1::Frame AsFrame(const Mirror& mirror) {
  v1::Frame frame;
  frame.set_epoch(mirror.epoch());
  frame.set_tick(mirror.tick());
  *frame.mutable_agents() = mirror.agents();
  for (const auto& [id, obstacle] : mirror.obstacles()) *frame.add_obstacles() = obstacle;
  frame.mutable_entered()->Add(mirror.entered().begin(), mirror.entered().end());
  frame.mutable_left()->Add(mirror.left().begin(), mirror.left().end());
  frame.mutable_despawned()->Add(mirror.despawned().begin(), mirror.despawned().end());
  return frame;
}

class Driver {
 public:
  Reply Run(const std::string& operation, const Words& words) {
    if (operation == "connect") return Connect(words);
    if (operation == "join") return Join(words);
    if (operation == "send") return Send(Parse<v1::JoinRequest>(words.at(0)));
    if (operation == "answer") return Answer();
    if (operation == "next_frame") return NextFrame();
    if (operation == "leave") return Leave();
    return Call(operation, words.at(0));
  }

 private:
  Reply Connect(const Words& words) {
    session_.reset();
    ClientOptions options{.keepalive = milliseconds(std::stoi(words.at(1)))};
    if (!words.at(2).empty()) options.tls = {words.at(2), words.at(3), words.at(4)};
    options.token = [token = words.at(5), path = words.at(6)] {
      return path.empty() ? token
                          : std::string(absl::StripAsciiWhitespace(proto::ReadFile(path).value()));
    };
    if (words.at(0).starts_with("ws")) options.websocket = words.at(0);
    client_ = std::make_unique<Client>(words.at(0), options);
    return Words();
  }

  Reply Call(const std::string& operation, const std::string& bytes) const {
    if (operation == "get_server_info") return One(client_->GetServerInfo());
    if (operation == "create_world") {
      const auto request = Parse<v1::CreateWorldRequest>(bytes);
      return One(client_->CreateWorld(request.world(), request.config(), request.paused()));
    }
    if (operation == "load_scenario") {
      const auto request = Parse<v1::LoadScenarioRequest>(bytes);
      return One(client_->LoadScenario(request.world(), request.part(), request.paused()));
    }
    if (operation == "get_world") {
      const auto request = Parse<v1::GetWorldRequest>(bytes);
      return One(client_->GetWorld(request.world(), request.include_hash()));
    }
    if (operation == "list_worlds") {
      const auto all = client_->ListWorlds();
      return all.ok() ? Many(absl::StatusOr<Worlds>(all->worlds())) : all.status();
    }
    if (operation == "set_paused") {
      const auto request = Parse<v1::UpdateWorldRequest>(bytes);
      return One(client_->SetPaused(request.world(), request.paused()));
    }
    if (operation == "delete_world") {
      THRONG_RETURN_IF_ERROR(client_->DeleteWorld(Parse<v1::DeleteWorldRequest>(bytes).world()));
      return Words();
    }
    if (operation == "clone_world")
      return One(client_->CloneWorld(Parse<v1::CloneWorldRequest>(bytes)));
    if (operation == "travel") {
      const auto request = Parse<v1::SubmitRequest>(bytes);
      THRONG_RETURN_IF_ERROR(
          Travel(*client_, request.world(), request.batch().travel().depart(), *client_));
      return Words();
    }
    if (operation == "list_departures")
      return Many(client_->ListDepartures(Parse<v1::ListDeparturesRequest>(bytes).world()));
    if (operation == "export_snapshot") {
      const auto data = client_->ExportSnapshot(Parse<v1::ExportSnapshotRequest>(bytes).world());
      return data.ok() ? Reply(Words{*data}) : data.status();
    }
    if (operation == "import_snapshot") {
      const auto request = Parse<v1::ImportSnapshotRequest>(bytes);
      return One(client_->ImportSnapshot(request.world(), request.data(), request.paused()));
    }
    return CallSimulation(operation, bytes);
  }

  Reply CallSimulation(const std::string& operation, const std::string& bytes) const {
    if (operation == "submit") {
      const auto request = Parse<v1::SubmitRequest>(bytes);
      return One(client_->Submit(request.world(), request.batch()));
    }
    if (operation == "query") {
      const auto request = Parse<v1::QueryRequest>(bytes);
      return One(client_->Query(request.world(), request.batch()));
    }
    if (operation == "step") return One(client_->Step(Parse<v1::StepRequest>(bytes)));
    if (operation == "list_agents") {
      const auto request = Parse<v1::ListAgentsRequest>(bytes);
      return Many(
          client_->ListAgents(request.world(), {request.ids().begin(), request.ids().end()}));
    }
    if (operation == "list_flocks") {
      return Many(client_->ListFlocks(Parse<v1::ListFlocksRequest>(bytes).world()));
    }
    if (operation == "list_areas")
      return Many(client_->ListAreas(Parse<v1::ListAreasRequest>(bytes).world()));
    if (operation == "list_links")
      return Many(client_->ListLinks(Parse<v1::ListLinksRequest>(bytes).world()));
    if (operation == "list_ground")
      return Many(client_->ListGround(Parse<v1::ListGroundRequest>(bytes).world()));
    if (operation == "watch") return One(client_->Watch(Parse<v1::WatchRequest>(bytes))->Next());
    throw std::invalid_argument("no operation is named " + operation);
  }

  Reply Join(const Words& words) {
    auto session = client_->Join(Parse<v1::Open>(words.at(0)),
                                 {.reconnect_for = milliseconds(std::stoi(words.at(1))),
                                  .start_afresh = words.at(2) == "1"});
    if (!session.ok()) return session.status();
    session_ = *std::move(session);
    mirror_ = {};
    answers_.clear();
    return Words();
  }

  Reply Send(const v1::JoinRequest& request) {
    const auto keep = [&](auto answer) {
      answers_.emplace_back([shared = answer.share()] { return One(shared.get()); });
    };
    if (request.has_commands()) keep(session_->Submit(request.commands()));
    if (request.has_queries()) keep(session_->Query(request.queries()));
    if (request.has_view()) keep(session_->SetView(request.view()));
    if (request.has_renew()) keep(session_->Renew(request.renew().token()));
    return Words();
  }

  Reply Answer() {
    Reply reply = answers_.at(0)();
    answers_.pop_front();
    return reply;
  }

  Reply NextFrame() {
    const auto next = session_->NextFrame(milliseconds::max());
    if (!next.ok()) return next.status();
    const v1::Frame frame = next->value_or(v1::Frame());
    THRONG_RETURN_IF_ERROR(mirror_.Apply(frame));
    return Words{frame.SerializeAsString(), AsFrame(mirror_).SerializeAsString(),
                 std::to_string(session_->reconnects())};
  }

  Reply Leave() {
    session_.reset();
    return Words();
  }

  using Worlds = google::protobuf::RepeatedPtrField<v1::World>;

  std::unique_ptr<Client> client_;
  std::unique_ptr<Session> session_;
  Mirror mirror_;
  std::deque<std::function<Reply()>> answers_;
};

}  // namespace
}  // namespace throng::client

int main() {
  using throng::client::Words;
  throng::client::Driver driver;
  for (std::string line; std::getline(std::cin, line);) {
    const Words encoded = absl::StrSplit(line, ' ');
    Words words(encoded.size() - 1);
    for (size_t i = 0; i < words.size(); ++i) {
      if (!absl::Base64Unescape(encoded[i + 1], &words[i])) return 2;
    }
    const auto reply = driver.Run(encoded[0], words);
    std::cout << absl::StatusCodeToString(reply.status().code());
    for (const std::string& word : reply.value_or(Words{std::string(reply.status().message())})) {
      std::cout << ' ' << absl::Base64Escape(word);
    }
    std::cout << '\n' << std::flush;
  }
}
