#include "absl/strings/str_replace.h"
#include "support/messages.h"

namespace throng::testing {
namespace {

constexpr char kClean[] = R"({"world": {"tick_rate": 20},
 "agents": [
  {"id": 1, "position": {"x": 1}, "radius": 0.5},
  {"id": "18446744073709551615", "position": {}, "radius": 1, "desired_velocity": {"y": 2}}]})";

absl::StatusOr<std::string> Read(const std::string& text) {
  v1::Scenario scenario;
  if (absl::Status status = proto::ParseJson(text, scenario); !status.ok()) return status;
  return scenario.SerializeAsString();
}

std::string Changed(const char* from, const char* to) {
  return absl::StrReplaceAll(kClean, {{from, to}});
}

TEST(Json, ReadsTheSameHoweverItWasSaved) {
  ASSERT_OK(Read(kClean));
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char c : std::string(kClean)) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& variant :
       {"\xEF\xBB\xBF" + Changed("\n", "\r\n"), Changed("\n", "\r"), Changed(" ", "\t"), little,
        little + "\n", big, Changed("desired_velocity", "desiredVelocity"),
        Changed("\"id\": 1,", "\"id\": 1.0, \"mass\": null,")}) {
    EXPECT_EQ(Read(variant), Read(kClean)) << variant;
  }
}

TEST(Json, InUtf16KeepsEveryCharacterAndNamesABrokenOne) {
  using namespace std::string_literals;
  const auto with = [](const std::string& letter) {
    std::string bytes = "\xFE\xFF";
    for (const char c : R"({"client_id": "?"})"s) bytes += c == '?' ? letter : std::string{'\0', c};
    v1::CommandBatch batch;
    const absl::Status status = proto::ParseJson(bytes, batch);
    return status.ok() ? batch.client_id() : std::string(status.message());
  };
  EXPECT_EQ(with("\0\xE4\x20\xAC\xD8\x34\xDD\x1E"s), "ä€\U0001D11E");
  EXPECT_EQ(with("\xDD\x1E"), "not valid UTF-16 at byte 32");
}

TEST(Json, ASyntaxErrorGivesItsLine) {
  EXPECT_THAT(Read(Changed("0.5},", "0.5}")), FailsWith(Code::kInvalidArgument, "line 4"));
  EXPECT_THAT(Read(Changed("0.5}", "0.5,}")), FailsWith(Code::kInvalidArgument, "line 3"));
  EXPECT_THAT(Read(absl::StrReplaceAll(Changed("0.5", "NaN"), {{"\n", "\r\n"}})),
              FailsWith(Code::kInvalidArgument, "line 3, column 45 in agents[0].radius"));
  EXPECT_THAT(Read(""), FailsWith(Code::kInvalidArgument, "line 1"));
  EXPECT_THAT(Read(std::string(kClean) + "\n{}"), FailsWith(Code::kInvalidArgument, "line 5"));
}

TEST(Json, AMisspeltFieldIsNamedWithItsLikelyMeaning) {
  EXPECT_THAT(Read(Changed("\"radius\": 1,", "\"radious\": 1,")),
              FailsWith(Code::kInvalidArgument,
                        R"(in agents[1]: unknown field "radious"; did you mean "radius"?)"));
  EXPECT_THAT(Read(Changed("\"x\"", "\"z\\n\"")),
              FailsWith(Code::kInvalidArgument, R"(unknown field "z\n"; Vec2 has x, y)"));
}

TEST(Json, WhatProtobufWouldLetPassIsRefused) {
  EXPECT_THAT(Read(Changed("\"tick_rate\": 20", "\"tick_rate\": 20, \"tickRate\": 5")),
              FailsWith(Code::kInvalidArgument, "tick_rate is given twice"));
  EXPECT_THAT(
      Read(Changed("0.5", "[0.5, 2]")),
      FailsWith(Code::kInvalidArgument, "radius: expected a single value, but found a list"));
  EXPECT_THAT(Read(Changed("{\"x\": 1}", "[1, 2]")),
              FailsWith(Code::kInvalidArgument, "position: expected an object"));
  EXPECT_THAT(
      Read(Changed("\"x\": 1", "\"x\": null")),
      FailsWith(Code::kInvalidArgument, "position.x: expected a single value, but found null"));
  EXPECT_THAT(Read(R"({"agents": [null]})"),
              FailsWith(Code::kInvalidArgument, "agents[0]: expected an object, but found null"));
}

TEST(Json, AValueOfTheWrongTypeIsNamedWithItsLine) {
  EXPECT_THAT(Read(Changed("0.5", "\"wide\"")), FailsWith(Code::kInvalidArgument, "line 3"));
  EXPECT_THAT(Read(Changed("0.5", "\"wide\"")),
              FailsWith(Code::kInvalidArgument, R"(agents[0].radius: "wide" is not a number)"));
  EXPECT_THAT(Read(Changed("\"id\": 1,", "\"id\": -1,")),
              FailsWith(Code::kInvalidArgument, "agents[0].id: -1 is not a whole number from 0"));
  EXPECT_THAT(Read(Changed("\"y\": 2", "\"y\": 1e39")),
              FailsWith(Code::kInvalidArgument, "desired_velocity.y: 1e39"));
  EXPECT_THAT(Read(Changed("\"radius\": 1,", "\"active\": 1,")),
              FailsWith(Code::kInvalidArgument, "active: 1 is not true or false"));
}

}  // namespace
}  // namespace throng::testing
