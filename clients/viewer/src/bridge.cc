#include "bridge.h"

#include <chrono>
#include <functional>
#include <map>

#include "frame_packet.h"
#include "throng/proto/errors.h"
#include "throng/proto/json.h"

namespace throng::viewer {
namespace {

using client::Client;
using Method = std::function<absl::StatusOr<std::string>(const Client&, const std::string& json)>;

// A browser makes only six requests to a host at once, so none may wait for long.
constexpr std::chrono::milliseconds kLongestFrameWait{250};

// A server that has hung must not look live, or tie up the page's few requests.
constexpr double kHeartbeatSeconds = 1;
constexpr std::chrono::seconds kPatience{8};

template <typename Response>
absl::StatusOr<std::string> AsJson(const absl::StatusOr<Response>& response) {
  if (!response.ok()) return response.status();
  return proto::ToJson(*response);
}

absl::StatusOr<std::string> AsJson(const absl::Status& status) {
  THRONG_RETURN_IF_ERROR(status);
  return "{}";
}

template <typename Request>
Method Taking(auto call) {
  return [call](const Client& client, const std::string& json) -> absl::StatusOr<std::string> {
    Request request;
    THRONG_RETURN_IF_ERROR(proto::ParseJson(json, request));
    return AsJson(call(client, request));
  };
}

absl::StatusOr<v1::ListAgentsResponse> ListAgents(const Client& client,
                                                  const v1::ListAgentsRequest& request) {
  // The client joins all pages, and a million agents are half a gigabyte of JSON.
  if (request.ids().empty()) return absl::InvalidArgumentError("ids is required");
  const auto agents =
      client.ListAgents(request.world(), {request.ids().begin(), request.ids().end()});
  if (!agents.ok()) return agents.status();
  v1::ListAgentsResponse response;
  response.mutable_agents()->Add(agents->begin(), agents->end());
  return response;
}

absl::StatusOr<v1::ListGroundResponse> ListGround(const Client& client,
                                                  const v1::ListGroundRequest& request) {
  const auto pieces = client.ListGround(request.world());
  if (!pieces.ok()) return pieces.status();
  v1::ListGroundResponse response;
  response.mutable_pieces()->Add(pieces->begin(), pieces->end());
  return response;
}

// Each takes the request of the API's call of that name, and gives what the client's does.
const std::map<std::string, Method>& Methods() {
  static const std::map<std::string, Method> methods = {
      {"ListWorlds", Taking<v1::ListWorldsRequest>(
                         [](auto& client, auto& /*request*/) { return client.ListWorlds(); })},
      {"GetWorld", Taking<v1::GetWorldRequest>([](auto& client, auto& request) {
         return client.GetWorld(request.world(), request.include_hash());
       })},
      {"LoadScenario", Taking<v1::LoadScenarioRequest>([](auto& client, auto& request) {
         return client.LoadScenario(request.world(), request.part(), request.paused());
       })},
      {"UpdateWorld", Taking<v1::UpdateWorldRequest>([](auto& client, auto& request) {
         return request.has_paused() ? client.SetPaused(request.world(), request.paused())
                                     : client.GetWorld(request.world());
       })},
      {"DeleteWorld", Taking<v1::DeleteWorldRequest>([](auto& client, auto& request) {
         return client.DeleteWorld(request.world());
       })},
      {"Submit", Taking<v1::SubmitRequest>([](auto& client, auto& request) {
         return client.Submit(request.world(), request.batch());
       })},
      {"Query", Taking<v1::QueryRequest>([](auto& client, auto& request) {
         return client.Query(request.world(), request.batch());
       })},
      {"Step",
       Taking<v1::StepRequest>([](auto& client, auto& request) { return client.Step(request); })},
      {"ListAgents", Taking<v1::ListAgentsRequest>(ListAgents)},
      {"ListGround", Taking<v1::ListGroundRequest>(ListGround)},
  };
  return methods;
}

}  // namespace

absl::StatusOr<std::string> Bridge::Call(const std::string& method, const std::string& stream,
                                         const std::string& json) {
  if (method == "OpenStream") return OpenStream(json);
  if (method == "SetView") return SetView(stream, json);
  if (method == "CloseStream") {
    streams_.Close(stream);
    return "{}";
  }
  const auto found = Methods().find(method);
  if (found == Methods().end()) {
    return absl::NotFoundError(absl::StrCat("the viewer has no call ", proto::Quoted(method)));
  }
  const bool may_take_long = method == "LoadScenario" || method == "DeleteWorld" ||
                             method == "Step" || method == "ListGround";
  return found->second(may_take_long ? client_ : client_.WithTimeout(kPatience), json);
}

absl::StatusOr<std::string> Bridge::NextFrame(const std::string& stream) {
  const auto session = streams_.Use(stream);
  if (!session.ok()) return session.status();
  auto frame = (*session)->NextFrame(kLongestFrameWait);
  if (!frame.ok()) return frame.status();
  return frame->has_value() ? FramePacket::Encode(**std::move(frame)) : "";
}

absl::StatusOr<std::string> Bridge::OpenStream(const std::string& json) {
  v1::Open open;
  THRONG_RETURN_IF_ERROR(proto::ParseJson(json, open));
  // On a connection of its own, an order never queues behind megabytes of frame. The page does the
  // reconnecting, so that it can say why the picture has stopped.
  open.set_heartbeat_seconds(kHeartbeatSeconds);
  auto session = client_.WithOwnConnection().WithTimeout(kPatience).Join(
      open, {.reconnect_for = std::chrono::seconds(0)});
  if (!session.ok()) return session.status();
  const absl::StatusOr<std::string> id = streams_.Add(*std::move(session));
  if (!id.ok()) return id.status();
  return absl::StrCat(R"({"stream":")", *id, R"("})");
}

absl::StatusOr<std::string> Bridge::SetView(const std::string& stream, const std::string& json) {
  v1::View view;
  THRONG_RETURN_IF_ERROR(proto::ParseJson(json, view));
  const auto session = streams_.Use(stream);
  if (!session.ok()) return session.status();
  return AsJson((*session)->SetView(view).get());
}

}  // namespace throng::viewer
