// Players come, renew their tokens, are kicked and go.

#include "access/roster.h"
#include "support/raw_websocket.h"
#include "support/token_server.h"

namespace throng::testing {
namespace {

using proto::Role;
using ::testing::ElementsAre;

class Presence : public TokenServer {
 protected:
  absl::StatusOr<std::unique_ptr<client::Session>> JoinAs(const proto::Claims& claims,
                                                          const std::string& world = "w") {
    v1::Open open = Json<v1::JoinRequest>(OpenWith("")).open();
    open.set_world(world);
    return client_.WithToken(Token(claims)).Join(open);
  }

  static proto::Claims Player(const std::string& name) { return ClaimsOf(Role::kPlayer, name); }

  static v1::PresenceChange NextChange(client::Session& session) {
    v1::Presence presence;
    while (presence.changes().empty()) presence = Next(session).presence();
    EXPECT_THAT(presence.changes(), SizeIs(1));
    return presence.changes(0);
  }

  static absl::Status EndOf(client::Session& session) {
    for (;;) {
      if (const auto frame = session.NextFrame(std::chrono::minutes(1)); !frame.ok())
        return frame.status();
    }
  }
};

TEST_F(Presence, AnAuthorityHearsOfAPlayersFirstStreamAndItsLastWithoutATick) {
  ASSERT_OK(client_.CreateWorld("w2"));
  auto ann = JoinAs(Player("ann")).value();
  const auto authority = Join(R"({"world": "w", "presence": true})");
  const auto uninterested = Join();
  const v1::Presence first = Next(*authority).presence();
  EXPECT_TRUE(first.reset());
  ASSERT_THAT(first.changes(), SizeIs(1));
  EXPECT_EQ(first.changes(0).subject(), "ann");
  EXPECT_THAT(first.changes(0).agent_ranges(), ElementsAre(1, 1));

  auto again = JoinAs(Player("ann")).value();
  const auto elsewhere = JoinAs(Player("cy"), "w2").value();
  const auto viewer = JoinAs(ClaimsOf(Role::kViewer)).value();
  ann.reset();
  const auto bob = JoinAs(Player("bob")).value();
  const v1::PresenceChange came = NextChange(*authority);
  EXPECT_EQ(std::pair(came.subject(), came.present()), std::pair(std::string("bob"), true));

  again.reset();
  const v1::PresenceChange went = NextChange(*authority);
  EXPECT_EQ(went.player(), first.changes(0).player());
  EXPECT_FALSE(went.present());
  EXPECT_EQ(went.reason(), "the client has gone");
  EXPECT_FALSE(Until(client_.Step("w")->tick(), *uninterested).has_presence());
}

TEST_F(Presence, AKickEndsAPlayersStreamsAndABanKeepsItOutOfThatWorldForATime) {
  ASSERT_OK(client_.CreateWorld("w2"));
  const auto one = JoinAs(Player("ann")).value();
  const auto two = JoinAs(Player("ann")).value();
  const auto bob = JoinAs(Player("bob")).value();
  const auto kick = Json<v1::Kick>(R"({"subject": "ann", "reason": "rude", "ban_seconds": 60})");
  EXPECT_EQ(client_.KickPlayer("w", kick).value().streams(), 2);
  const auto kicked = FailsWith(Code::kPermissionDenied, "kicked: rude");
  EXPECT_THAT(EndOf(*one), kicked);
  EXPECT_THAT(EndOf(*two), kicked);
  EXPECT_OK(bob->Submit({}).get());

  clock_->Advance(std::chrono::seconds(59));
  EXPECT_THAT(JoinAs(Player("ann")), kicked);
  EXPECT_THAT(client_.WithToken(Token(Player("ann"))).Submit("w", {}), kicked);
  EXPECT_OK(JoinAs(Player("ann"), "w2"));
  clock_->Advance(std::chrono::seconds(1));
  EXPECT_OK(JoinAs(Player("ann")));
}

TEST_F(Presence, OnlyAnAuthorityKicksOnItsStreamAndItCanNameAPlayerWithoutASubject) {
  const auto nameless = JoinAs(Player("")).value();
  const auto presence = Join(R"({"world": "w", "presence": true})");
  const std::string kick = R"({"kick": {"player": ")" + NextChange(*presence).player() + "\"}}";
  for (const Role role : {Role::kViewer, Role::kPlayer, Role::kAuthority}) {
    RawWebSocket socket(server_->websocket_address());
    socket.Upgrade(kTarget);
    socket.Send(OpenWith(Token(role)));
    socket.Send(kick);
    if (role == Role::kAuthority) {
      EXPECT_EQ(socket.Next(v1::JoinResponse::kKickResult).kick_result().streams(), 1);
    } else {
      EXPECT_EQ(socket.Next(v1::JoinResponse::kError).error().code(),
                static_cast<int>(Code::kPermissionDenied));
    }
  }
  EXPECT_THAT(EndOf(*nameless), FailsWith(Code::kPermissionDenied, "kicked"));
  EXPECT_OK(JoinAs(Player("")));
}

TEST_F(Presence, ABadKickNamesItsFault) {
  const auto kick = [&](const std::string& text) {
    return client_.KickPlayer("w", Json<v1::Kick>(text));
  };
  EXPECT_THAT(kick("{}"), FailsWith(Code::kInvalidArgument, "needs a subject"));
  EXPECT_THAT(kick(R"({"subject": "a", "ban_seconds": -1})"),
              FailsWith(Code::kInvalidArgument, "ban_seconds is -1"));
  EXPECT_THAT(kick(R"({"subject": "a", "reason": ")" + std::string(257, 'x') + "\"}"),
              FailsWith(Code::kInvalidArgument, "reason has 257 bytes"));
}

TEST_F(Presence, ARenewedStreamOutlivesItsFirstTokenAndTakesTheNewLimits) {
  proto::Claims brief = Player("ann");
  brief.expiry = absl::Now() + absl::Seconds(4);
  const auto renewed = JoinAs(brief).value();
  const auto ending = JoinAs(brief).value();
  const v1::CommandBatch sprint = BatchOf(R"({"steer": {"ids": [1], "velocities": [6, 0]}})");
  EXPECT_THAT(renewed->Submit(sprint).get(), FailsWith(Code::kPermissionDenied, "max_speed is 3"));
  proto::Claims faster = Player("ann");
  faster.max_speed = 6;
  EXPECT_NEAR(renewed->Renew(Token(faster)).get().value().seconds_left(), 3600, 60);

  EXPECT_THAT(EndOf(*ending), FailsWith(Code::kUnauthenticated, "expired"));
  EXPECT_OK(renewed->Submit(sprint).get());
  EXPECT_EQ(renewed->reconnects(), 0);

  faster.expiry = absl::Now() + absl::Seconds(3);
  ASSERT_OK(renewed->Renew(Token(faster)).get());
  EXPECT_THAT(EndOf(*renewed), FailsWith(Code::kUnauthenticated, "expired"));
}

TEST_F(Presence, ARenewalThatDoesNotFitTheStreamIsRefusedAndChangesNothing) {
  const auto session = JoinAs(Player("ann")).value();
  const auto renew = [&](const auto& change) {
    proto::Claims claims = Player("ann");
    change(claims);
    return session->Renew(Token(claims)).get();
  };
  const auto denied = [](const char* why) { return FailsWith(Code::kPermissionDenied, why); };
  EXPECT_THAT(renew([](auto& claims) { claims.subject = "bob"; }),
              denied("another role or subject"));
  EXPECT_THAT(renew([](auto& claims) { claims.role = Role::kAuthority; }), denied("another role"));
  EXPECT_THAT(renew([](auto& claims) { claims.worlds = {"x"}; }), denied("the token's worlds"));
  EXPECT_THAT(renew([](auto& claims) { claims.radius = 7; }), denied("the stream's view"));
  EXPECT_THAT(session->Renew("a.b.c").get(), FailsWith(Code::kUnauthenticated, "token"));
  EXPECT_OK(session->SetView(Json<v1::View>(R"({"around": {"agent": 1, "radius": 10}})")).get());
  EXPECT_EQ(session->reconnects(), 0);
}

TEST(Roster, AReaderThatFallsFarBehindStartsAgainFromWhoIsPresentInBoundedParts) {
  struct Idle final : server::Roster::Stream {
    void Expel(const absl::Status& /*reason*/) override {}
    void OnPresence() override {}
  };
  const auto stream = std::make_shared<Idle>();
  const auto player = [](int number) {
    return server::Principal({.role = Role::kPlayer, .subject = absl::StrFormat("%0200d", number)});
  };
  FakeClock clock;
  server::Roster roster(clock);
  roster.Listen("w", stream);
  EXPECT_TRUE(roster.Take("w", *stream).value().reset());
  EXPECT_FALSE(roster.Take("w", *stream).has_value());

  constexpr int kStaying = 3000;
  for (int number = 1; number <= kStaying; ++number)
    ASSERT_OK(roster.Enter("w", player(number), stream));
  const server::Principal restless = player(0);
  for (size_t i = 0; i < server::Roster::kMostChanges / 2 + 1; ++i) {
    ASSERT_OK(roster.Enter("w", restless, stream));
    roster.Leave("w", restless, *stream, absl::OkStatus());
  }
  std::set<std::string> present;
  int changes = 0;
  int resets = 0;
  while (const std::optional<v1::Presence> part = roster.Take("w", *stream)) {
    EXPECT_LT(part->ByteSizeLong(), 300'000);
    resets += part->reset();
    changes += part->changes_size();
    for (const v1::PresenceChange& change : part->changes())
      change.present() ? void(present.insert(change.player()))
                       : void(present.erase(change.player()));
  }
  EXPECT_EQ(resets, 1);
  EXPECT_THAT(present, SizeIs(kStaying));
  EXPECT_LT(changes, kStaying + 10);
}

}  // namespace
}  // namespace throng::testing
