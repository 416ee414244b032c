#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "snapshot/format_1.h"
#include "snapshot/snapshot.h"
#include "snapshot/table_reader.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace throng::internal {
namespace {

absl::Status Damaged(absl::string_view why) {
  return absl::DataLossError(absl::StrCat("the snapshot is damaged: ", why));
}

template <typename Record>
absl::Status ReadList(TableReader& root, const char* name, Restorer& restorer) {
  const auto [table, count] = root.Nested(name);
  absl::Status status;
  for (size_t i = 0; i < count && status.ok(); ++i) {
    Record record;
    table.Take(record);
    status = restorer.Add(std::move(record));
  }
  return status;
}

absl::Status ReadSections(std::string_view body, Restorer& restorer) {
  Sections sections{.records_left = body.size()};
  for (ByteReader bytes(body); !bytes.done();) {
    const std::string_view name = bytes.Bytes(bytes.rest().find('\0'));
    bytes.Bytes(1);
    const std::string_view section = bytes.Bytes(bytes.Fixed<uint64_t>());
    if (!bytes.ok() || !sections.by_name.emplace(name, section).second)
      return absl::DataLossError("its sections do not add up");
  }

  TableReader root("", sections);
  WorldRecord header;
  Describe(root, header);
  absl::Status status = restorer.Start(header);
  if (status.ok()) status = ReadList<GroundRecord>(root, "ground", restorer);
  if (status.ok()) status = ReadList<ObstacleRecord>(root, "obstacles", restorer);
  if (status.ok()) status = ReadList<Area>(root, "areas", restorer);
  if (status.ok()) status = ReadList<Link>(root, "links", restorer);
  if (status.ok()) status = ReadList<Flock>(root, "flocks", restorer);
  if (status.ok()) status = ReadList<RouteRecord>(root, "routes", restorer);
  if (status.ok()) status = ReadList<AgentRecord>(root, "agents", restorer);
  if (!status.ok()) return status;
  TailRecord tail;
  root.Take(tail);
  // To pass over a section would lose what it holds.
  for (const auto& [name, section] : sections.by_name) {
    if (section.done()) continue;
    constexpr size_t kLongestShown = 100;
    return absl::DataLossError(
        absl::StrFormat("its section \"%s\" cannot be read, unless by a later release",
                        absl::CHexEscape(name.substr(0, kLongestShown))));
  }
  return restorer.Finish(std::move(tail));
}

}  // namespace

absl::Status ReadSnapshot(std::string_view bytes, const std::optional<Limits>& ceiling,
                          WorldState& world, Editor& editor) {
  if (!bytes.starts_with(kSnapshotMagic))
    return absl::InvalidArgumentError("not a Throng snapshot");
  ByteReader whole(bytes.substr(kSnapshotMagic.size()));
  const auto format = whole.Fixed<uint32_t>();
  whole.Fixed<uint32_t>();  // The simulation version, which changes nothing about reading.
  const std::string_view body = whole.Bytes(whole.rest().size() - sizeof(uint64_t));
  if (!whole.ok()) return Damaged("it is cut short");
  if (format < 1 || format > kSnapshotFormat) {
    return absl::FailedPreconditionError(
        absl::StrFormat("the snapshot has format %d, but this version reads formats 1 to %d",
                        format, kSnapshotFormat));
  }
  if (whole.Fixed<uint64_t>() != XXH3_64bits(bytes.data(), bytes.size() - sizeof(uint64_t)))
    return Damaged("its checksum does not match, so it was changed or cut short");

  Restorer restorer(world, editor, ceiling);
  const absl::Status status =
      format == 1 ? ReadFormat1(body, restorer) : ReadSections(body, restorer);
  return status.ok() || absl::IsResourceExhausted(status) ? status : Damaged(status.message());
}

}  // namespace throng::internal
