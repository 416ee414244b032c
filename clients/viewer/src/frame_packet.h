#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/reflection.h"
#include "throng/proto/json.h"
#include "throng/v1/frame.pb.h"

namespace throng::viewer {

// A frame as page/packet.js reads it, with the bulk laid out for typed arrays to lie over:
//
//   uint32   the length of the header
//   header   {"frame": the rest of the Frame, "arrays": [[name, type, offset, length], ...]}
//   arrays   the agents' columns under their own names, then the events' kinds, agents and others
//
// Offsets count from the end of the header. That and each array start on a multiple of 8 bytes.
class FramePacket {
 public:
  static std::string Encode(v1::Frame frame) {
    FramePacket packet;
    packet.AddColumns(frame.agents());
    packet.Add<int32_t>("event_kinds", "int32", frame.events(), &v1::Event::kind);
    packet.Add<uint64_t>("event_agents", "uint64", frame.events(), &v1::Event::agent);
    packet.Add<uint64_t>("event_others", "uint64", frame.events(), &v1::Event::other);
    frame.clear_agents();
    frame.clear_events();
    // These can be as long as a column, and the page tells who came and went from the ids.
    frame.clear_entered();
    frame.clear_left();
    frame.clear_despawned();
    frame.clear_touching_pairs();
    frame.clear_sensed_pairs();
    frame.clear_in_range_pairs();
    return packet.Finish(frame);
  }

 private:
  using Field = google::protobuf::FieldDescriptor;

  static_assert(std::endian::native == std::endian::little, "as typed arrays are in every browser");
  static constexpr size_t kAlignment = 8;

  static size_t Padding(size_t size) { return (kAlignment - size % kAlignment) % kAlignment; }

  // By reflection, so that a new column needs no code here.
  void AddColumns(const v1::AgentColumns& agents) {
    std::vector<const Field*> fields;
    v1::AgentColumns::GetReflection()->ListFields(agents, &fields);
    for (const Field* field : fields) {
      switch (field->cpp_type()) {
        case Field::CPPTYPE_FLOAT:
          AddColumn<float>("float", agents, field);
          break;
        case Field::CPPTYPE_UINT32:
          AddColumn<uint32_t>("uint32", agents, field);
          break;
        case Field::CPPTYPE_UINT64:
          AddColumn<uint64_t>("uint64", agents, field);
          break;
        case Field::CPPTYPE_BOOL:
          AddColumn<bool>("bool", agents, field);
          break;
        case Field::CPPTYPE_STRING:
          // No typed array holds these. The page has an agent's data from ListAgents.
          break;
        default:
          AddColumn<int32_t>("int32", agents, field);
      }
    }
  }

  template <typename T>
  void AddColumn(const char* type, const v1::AgentColumns& agents, const Field* field) {
    const auto column = v1::AgentColumns::GetReflection()->GetRepeatedFieldRef<T>(agents, field);
    Add<T>(std::string(field->name()), type, column, std::identity());
  }

  template <typename T>
  void Add(const std::string& name, const char* type, const auto& rows, auto value_of) {
    size_t offset = arrays_.size();
    index_.push_back(absl::StrFormat(R"(["%s","%s",%d,%d])", name, type, offset, rows.size()));
    const size_t size = rows.size() * sizeof(T);
    arrays_.resize(offset + size + Padding(size));
    for (const auto& row : rows) {
      const T value = std::invoke(value_of, row);
      std::memcpy(&arrays_[offset], &value, sizeof(T));
      offset += sizeof(T);
    }
  }

  std::string Finish(const v1::Frame& rest) const {
    std::string header = absl::StrFormat(R"({"frame":%s,"arrays":[%s]})", proto::ToJson(rest),
                                         absl::StrJoin(index_, ","));
    header.append(Padding(sizeof(uint32_t) + header.size()), ' ');
    const auto length = static_cast<uint32_t>(header.size());
    return absl::StrCat(absl::string_view(reinterpret_cast<const char*>(&length), sizeof(length)),
                        header, arrays_);
  }

  std::vector<std::string> index_;
  std::string arrays_;
};

}  // namespace throng::viewer
