#include "access/principal.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "stream/view_spec.h"
#include "throng/proto/errors.h"
#include "throng/v1/world_service.pb.h"
#include "world/command.h"
#include "world/resend_table.h"
#include "world/target_sight.h"
#include "world/translate.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace throng::server {
namespace {

using proto::Role;

constexpr uint32_t Bit(Role role) { return 1U << static_cast<int>(role); }
constexpr uint32_t kAdmin = Bit(Role::kAdmin);
constexpr uint32_t kTrusted = kAdmin | Bit(Role::kAuthority);
constexpr uint32_t kEveryone = kTrusted | Bit(Role::kPlayer) | Bit(Role::kViewer);

// By the message that a call starts with. Nobody may make a call that is not here.
constexpr std::pair<std::string_view, uint32_t> kRolesOfCall[] = {
    {"GetServerInfoRequest", kEveryone},
    {"ListWorldsRequest", kEveryone},
    {"GetWorldRequest", kEveryone},
    {"Open", kEveryone},  // Join and Watch.
    {"QueryRequest", kEveryone},
    {"StreamQueryRequest", kEveryone},
    {"ListAgentsRequest", kEveryone},
    {"ListFlocksRequest", kTrusted | Bit(Role::kViewer)},
    {"ListAreasRequest", kTrusted | Bit(Role::kViewer)},
    {"ListLinksRequest", kTrusted | Bit(Role::kViewer)},
    {"ListGroundRequest", kTrusted | Bit(Role::kViewer)},
    {"SubmitRequest", kTrusted | Bit(Role::kPlayer)},
    {"StepRequest", kTrusted},
    {"ListScheduledRequest", kTrusted},
    {"CancelScheduledRequest", kTrusted},
    {"KickPlayerRequest", kTrusted},
    {"UpdateWorldRequest", kTrusted},
    {"ExportSnapshotRequest", kTrusted},
    {"CloneWorldRequest", kTrusted},
    {"ListDeparturesRequest", kTrusted},
    {"CreateWorldRequest", kAdmin},
    {"LoadScenarioRequest", kAdmin},
    {"ImportSnapshotRequest", kAdmin},
    {"DeleteWorldRequest", kAdmin},
    {"BeginMoveRequest", kAdmin},
    {"ExportMoveRequest", kAdmin},
    {"ImportMoveRequest", kAdmin},
    {"AdvanceMoveRequest", kAdmin}};

// A client's own rounding must not put it over a limit that it meant to meet.
constexpr double kLeeway = 1 + 1e-5;

constexpr size_t kLongestPlayerClientId = 100;
constexpr int kMostPlayerQueries = 32;
constexpr double kPlayerCommandsPerAgent = 8;

absl::Status NotCovered(const char* field, const std::string& world) {
  return absl::PermissionDeniedError(
      absl::StrCat(field, " is ", proto::Quoted(world), ", which is not among the token's worlds"));
}

double Distance(Vec2 a, double x, double y) { return std::hypot(a.x - x, a.y - y); }

// How far from `eye` a query looks. It is NaN for a kind that has no rule here.
double Reach(const v1::Query& query, Vec2 eye) {
  const auto to = [&](const v1::Vec2& point) { return Distance(eye, point.x(), point.y()); };
  if (query.has_raycast()) {
    const v1::Raycast& ray = query.raycast();
    const double scale =
        ray.distance() / std::hypot(double{ray.direction().x()}, ray.direction().y());
    const double end = Distance(eye, ray.origin().x() + ray.direction().x() * scale,
                                ray.origin().y() + ray.direction().y() * scale);
    return std::max(to(ray.origin()), end) + ray.radius();
  }
  if (query.has_nearest()) return to(query.nearest().point()) + query.nearest().max_distance();
  if (query.has_free_place()) {
    const v1::FreePlace& place = query.free_place();
    return Distance(eye, place.near().x(), place.near().y()) + place.max_distance() +
           place.radius();
  }
  if (query.has_areas_and_links())
    return to(query.areas_and_links().circle().center()) +
           query.areas_and_links().circle().radius();
  if (const v1::LineOfSight& line = query.line_of_sight(); query.has_line_of_sight())
    return std::max(Distance(eye, line.from_point().x(), line.from_point().y()),
                    to(line.to_point()));
  if (query.overlap().has_sector())
    return to(query.overlap().sector().center()) + query.overlap().sector().radius();
  if (query.overlap().has_circle())
    return to(query.overlap().circle().center()) + query.overlap().circle().radius();
  if (!query.overlap().has_rectangle()) return NAN;
  const v1::Rectangle& box = query.overlap().rectangle();
  return std::hypot(std::max(eye.x - box.low().x(), box.high().x() - eye.x),
                    std::max(eye.y - box.low().y(), box.high().y() - eye.y));
}

// By reflection, so that a new field is denied until someone decides otherwise.
bool OnlySteers(const v1::Agent& update) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::Agent::GetReflection()->ListFields(update, &fields);
  return std::all_of(fields.begin(), fields.end(), [](const auto* field) {
    return field->number() == v1::Agent::kIdFieldNumber ||
           field->number() == v1::Agent::kDesiredVelocityFieldNumber ||
           field->number() == v1::Agent::kDestinationFieldNumber ||
           field->number() == v1::Agent::kFollowFieldNumber ||
           field->number() == v1::Agent::kPursueFieldNumber;
  });
}

bool HasTarget(const v1::Command& command) {
  return command.has_pursue() || command.update().has_follow() || command.update().has_pursue();
}

}  // namespace

Principal Principal::ForEverything() {
  static const Principal principal({.role = Role::kAdmin, .expiry = absl::InfiniteFuture()});
  return principal;
}

Principal::Principal(proto::Claims claims)
    : claims_(std::make_shared<const proto::Claims>(std::move(claims))) {
  if (!is_player_or_viewer()) return;
  const std::string& subject = claims_->subject;
  const std::string name = absl::StrCat(
      proto::NameOf(claims_->role), "/", subject.empty() ? claims_->worlds[0] : "", "/",
      subject.empty() && is_player() ? absl::StrCat(claims_->agents[0].first) : subject);
  identity_ = HashText(XXH3_64bits(name.data(), name.size()));
}

absl::Status Principal::Denied(absl::string_view what) const {
  return absl::PermissionDeniedError(
      absl::StrCat("the role ", proto::NameOf(claims_->role), " may not ", what));
}

std::optional<Vision> Principal::vision() const {
  return If(is_player(), Vision{claims_->team, claims_->fog, claims_->sight_blocked_by});
}

void Principal::Conceal(v1::World& world) const {
  if (claims_->team == 0) return;
  world.clear_agent_count();
  world.clear_obstacle_count();
  if (world.has_stats()) world.mutable_stats()->clear_memory_bytes();
}

v1::TargetSight Principal::target_sight() const {
  TargetSight sight{*vision(),
                    static_cast<float>(std::min<double>(*claims_->radius, kMaxDistance))};
  for (const auto [first, last] : claims_->agents) sight.lookout_ranges.emplace_back(first, last);
  return sight.ToProto();
}

bool Principal::Covers(const std::string& world) const {
  const std::vector<std::string>& worlds = claims_->worlds;
  return worlds.empty() || std::any_of(worlds.begin(), worlds.end(), [&](std::string_view name) {
           return name.ends_with('*') ? world.starts_with(name.substr(0, name.size() - 1))
                                      : world == name;
         });
}

absl::Status Principal::AllowCall(const google::protobuf::Message& request,
                                  const std::string* world) const {
  const std::string type(request.GetDescriptor()->name());
  const auto* call = std::find_if(std::begin(kRolesOfCall), std::end(kRolesOfCall),
                                  [&](const auto& entry) { return entry.first == type; });
  if (call == std::end(kRolesOfCall) || (call->second & Bit(claims_->role)) == 0) {
    return Denied(absl::StrCat("send a ", type));
  }
  if (world != nullptr && !Covers(*world)) return NotCovered("world", *world);
  if (const auto* clone = dynamic_cast<const v1::CloneWorldRequest*>(&request)) {
    if (!Covers(clone->name())) return NotCovered("name", clone->name());
    if (claims_->role != Role::kAdmin && clone->has_idle_timeout_seconds() &&
        clone->idle_timeout_seconds() == 0)
      return Denied("make a clone that never expires");
  }
  if (const auto* open = dynamic_cast<const v1::Open*>(&request);
      open != nullptr && open->presence() && is_player_or_viewer()) {
    return Denied("ask who is present");
  }
  if (!is_player()) return absl::OkStatus();
  if (const auto* get = dynamic_cast<const v1::GetWorldRequest*>(&request);
      get != nullptr && get->include_hash()) {
    return Denied("ask for the hash");
  }
  if (const auto* list = dynamic_cast<const v1::ListAgentsRequest*>(&request)) {
    if (list->ids().empty()) return Denied("list agents without naming its own in ids");
    return CheckOwn(list->ids());
  }
  return absl::OkStatus();
}

absl::Status Principal::CheckOwn(AgentId id) const {
  for (const auto [first, last] : claims_->agents) {
    if (id >= first && id <= last) return absl::OkStatus();
  }
  return Denied(absl::StrFormat("name agent %d, which is not among the token's agents", id));
}

absl::Status Principal::CheckSpeed(double speed) const {
  if (speed <= *claims_->max_speed * kLeeway) return absl::OkStatus();
  return Denied(absl::StrFormat("ask for a speed of %g: the token's max_speed is %g", speed,
                                *claims_->max_speed));
}

absl::Status Principal::CheckOwn(const Ids& ids) const {
  for (const AgentId id : ids) THRONG_RETURN_IF_ERROR(CheckOwn(id));
  return absl::OkStatus();
}

absl::Status Principal::CheckSpeeds(const v1::Pursue& pursue) const {
  THRONG_RETURN_IF_ERROR(CheckSpeed(pursue.speed()));
  return CheckSpeed(pursue.afterwards().speed());
}

// This goes by the message, so that nothing is decoded for one who may not send it.
absl::Status Principal::AllowPlayer(const v1::Command& command) const {
  switch (command.kind_case()) {
    case v1::Command::kSteer: {
      THRONG_RETURN_IF_ERROR(CheckOwn(command.steer().ids()));
      const auto& velocities = command.steer().velocities();
      for (int i = 0; i + 1 < velocities.size(); i += 2)
        THRONG_RETURN_IF_ERROR(CheckSpeed(std::hypot(velocities[i], velocities[i + 1])));
      return absl::OkStatus();
    }
    case v1::Command::kMove:
      THRONG_RETURN_IF_ERROR(CheckOwn(command.move().ids()));
      for (const float speed : command.move().speeds()) THRONG_RETURN_IF_ERROR(CheckSpeed(speed));
      return CheckSpeed(command.move().destination().speed());
    case v1::Command::kUpdate: {
      const v1::Agent& update = command.update();
      if (!OnlySteers(update)) break;
      THRONG_RETURN_IF_ERROR(CheckOwn(update.id()));
      THRONG_RETURN_IF_ERROR(
          CheckSpeed(std::hypot(update.desired_velocity().x(), update.desired_velocity().y())));
      THRONG_RETURN_IF_ERROR(CheckSpeed(update.follow().speed()));
      THRONG_RETURN_IF_ERROR(CheckSpeeds(update.pursue()));
      return CheckSpeed(update.destination().speed());
    }
    case v1::Command::kPursue:
      THRONG_RETURN_IF_ERROR(CheckOwn(command.pursue().ids()));
      for (const float speed : command.pursue().speeds()) THRONG_RETURN_IF_ERROR(CheckSpeed(speed));
      return CheckSpeeds(command.pursue().pursue());
    case v1::Command::kFace:
      // Its heading would then point at that agent, however far out of sight.
      if (command.face().has_agent()) return Denied("face an agent, but only a direction");
      return CheckOwn(command.face().ids());
    case v1::Command::kDisplace:
    case v1::Command::kBuild:
    case v1::Command::kSpawn:
    case v1::Command::kTeleport:
    case v1::Command::kDespawn:
    case v1::Command::kUpdateSettings:
    case v1::Command::kResetSettings:
    case v1::Command::kPutObstacle:
    case v1::Command::kSetCells:
    case v1::Command::kRemoveObstacle:
    case v1::Command::kPutArea:
    case v1::Command::kRemoveArea:
    case v1::Command::kPutLink:
    case v1::Command::kRemoveLink:
    case v1::Command::kPutFlock:
    case v1::Command::kRemoveFlock:
    case v1::Command::KIND_NOT_SET:
      break;
  }
  return Denied(
      "do anything but set a desired velocity or a destination, follow, pursue or face a "
      "direction");
}

absl::Status Principal::Allow(v1::CommandBatch& batch) const {
  if ((Bit(claims_->role) & kTrusted) != 0) return absl::OkStatus();
  if (!is_player()) return Denied("send commands");
  // Batches for a far tick would sit in the world's queue until it was full for everyone.
  if (batch.has_tick()) return Denied("name a tick");
  if (batch.has_cancel()) return Denied("cancel batches");
  if (batch.has_travel()) return Denied("take agents to another world");
  double most = 0;
  for (const auto [first, last] : claims_->agents)
    most += kPlayerCommandsPerAgent * (static_cast<double>(last - first) + 1);
  if (static_cast<double>(CommandCount(batch.commands())) > most) {
    return Denied(absl::StrFormat("send more than %g commands for each of its agents in a batch",
                                  kPlayerCommandsPerAgent));
  }
  for (int i = 0; i < batch.commands_size(); ++i) {
    if (const absl::Status status = AllowPlayer(batch.commands(i)); !status.ok()) {
      return proto::At(CommandPath(i, batch.commands(i)), status);
    }
    if (!batch.commands(i).move().has_formation()) continue;
    v1::Formation& formation = *batch.mutable_commands(i)->mutable_move()->mutable_formation();
    const auto sight = static_cast<float>(std::min<double>(*claims_->radius, kMaxDistance));
    formation.set_sight_radius(
        formation.has_sight_radius() ? std::min(formation.sight_radius(), sight) : sight);
  }
  if (batch.client_id().size() > kLongestPlayerClientId) {
    return Denied(absl::StrFormat("use a client_id of more than %d bytes", kLongestPlayerClientId));
  }
  if (!batch.client_id().empty())
    batch.set_client_id(
        absl::StrCat(std::string(kPlayerPrefix), identity_, "/", batch.client_id()));
  batch.set_keep_taps(true);
  batch.clear_target_sight();
  if (std::ranges::any_of(batch.commands(), HasTarget))
    *batch.mutable_target_sight() = target_sight();
  batch.DiscardUnknownFields();
  return absl::OkStatus();
}

absl::Status Principal::HoldToTeam(v1::View& view) const {
  const uint32_t team = claims_->team;
  if (view.seen_by_team() != 0 && !claims_->fog)
    return Denied("ask for a team's view: the token has no fog");
  for (const uint32_t asked : {view.seen_by_team(), view.for_team()}) {
    if (asked != 0 && asked != team)
      return Denied(absl::StrFormat("see as team %d: the token's team is %d", asked, team));
  }
  if (team != 0 && std::ranges::count(view.columns(), v1::COLUMN_DIAGNOSTICS) > 0)
    return Denied("ask for COLUMN_DIAGNOSTICS, which counts hidden neighbours");
  view.set_for_team(team);
  view.set_seen_by_team(claims_->fog ? team : 0);
  view.set_sight_blocked_by(claims_->sight_blocked_by);
  return absl::OkStatus();
}

absl::Status Principal::Allow(v1::View& view) const {
  if (!is_player()) return absl::OkStatus();
  THRONG_RETURN_IF_ERROR(HoldToTeam(view));
  // Wherever it then looks, it gets only what its team sees.
  if (claims_->fog) return view.has_around() ? CheckOwn(view.around().agent()) : absl::OkStatus();
  if (!view.has_around()) return Denied("have a view other than around one of its agents");
  THRONG_RETURN_IF_ERROR(CheckOwn(view.around().agent()));
  const double radius = view.around().radius();
  if (!(radius + view.margin() <= *claims_->radius * kLeeway)) {
    return Denied(absl::StrFormat("see %g far, margin included: the token's radius is %g",
                                  radius + view.margin(), *claims_->radius));
  }
  view.set_clip_obstacles(true);
  if (!view.has_margin()) {
    view.set_margin(static_cast<float>(
        std::max(std::min(kDefaultMarginShare * radius, *claims_->radius - radius), 0.0)));
  }
  return absl::OkStatus();
}

absl::Status Principal::Allow(v1::QueryBatch& batch, const Timeline& timeline) const {
  if (!is_player()) return absl::OkStatus();
  if (batch.queries_size() > kMostPlayerQueries)
    return Denied(absl::StrFormat("send more than %d queries in a batch", kMostPlayerQueries));
  *batch.mutable_vision() = vision()->ToProto();
  // A player sees a past tick from where its agents were then.
  std::vector<Vec2> eyes;
  const Space* seen = nullptr;
  for (int i = 0; i < batch.queries_size(); ++i) {
    v1::Query& query = *batch.mutable_queries(i);
    const absl::StatusOr<const Space*> space =
        timeline.At(query.has_tick() ? query.tick() : timeline.newest().tick());
    if (space.ok() && std::exchange(seen, *space) != *space) {
      eyes.clear();
      for (const auto [first, last] : claims_->agents)
        std::ranges::copy(seen->PositionsOf(first, last), std::back_inserter(eyes));
    }
    const absl::Status status = space.ok() ? AllowPlayer(query, eyes) : space.status();
    if (!status.ok()) return proto::At(absl::StrCat("queries[", i, "]"), status);
  }
  return absl::OkStatus();
}

absl::Status Principal::AllowPlayer(v1::Query& query, std::span<const Vec2> eyes) const {
  if (query.has_path() || query.has_route())
    return Denied("ask for a path, which would show it the whole map");
  // What can be reached nearby depends on the ways round, however far off they are.
  if (query.has_random_place() || query.has_mesh())
    return Denied("ask for a random place or the mesh, which depend on the whole map");
  if (query.has_nearest_enemy() || query.line_of_sight().has_from_agent() ||
      query.line_of_sight().has_to_agent()) {
    return Denied("ask about an agent by its id, but only about points");
  }
  THRONG_RETURN_IF_ERROR(QueryFromProto(query).status());
  double reach = INFINITY;
  for (const Vec2 eye : eyes) reach = std::fmin(reach, Reach(query, eye));
  if (reach > *claims_->radius * kLeeway) {
    return Denied(absl::StrFormat("look %g from its nearest agent: the token's radius is %g", reach,
                                  *claims_->radius));
  }
  const auto rest =
      static_cast<float>(std::clamp<double>(*claims_->radius - reach, 0, kMaxDistance));
  if (query.has_nearest() && !query.nearest().has_max_distance())
    query.mutable_nearest()->set_max_distance(rest);
  if (query.has_free_place() && !query.free_place().has_max_distance())
    query.mutable_free_place()->set_max_distance(rest);
  if (query.has_areas_and_links()) query.mutable_areas_and_links()->set_clip(true);
  return absl::OkStatus();
}

}  // namespace throng::server
