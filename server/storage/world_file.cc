#include "storage/world_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <filesystem>

#include "throng/proto/errors.h"
#include "throng/proto/files.h"
#include "zstd.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace throng::server {
namespace {

using Row = Database::Row;

constexpr uint64_t kApplicationId = 0x54524E47;  // "TRNG"
constexpr uint64_t kFormat = 1;

// Higher levels take twice the time for a twentieth of the size.
constexpr int kCompressionLevel = 1;

constexpr std::array kSchema = {
    "CREATE TABLE head (id INTEGER PRIMARY KEY, data BLOB, checksum INTEGER)",
    "CREATE TABLE checkpoints (id INTEGER PRIMARY KEY, tick INTEGER, batch_count INTEGER, "
    "simulation_version INTEGER, checksum INTEGER, data BLOB)",
    "CREATE TABLE batches (number INTEGER PRIMARY KEY, tick INTEGER, checksum INTEGER, data BLOB)",
    "CREATE TABLE hashes (tick INTEGER PRIMARY KEY, hash INTEGER)"};

uint64_t Checksum(std::initializer_list<uint64_t> numbers, std::string_view data) {
  return XXH3_64bits_withSeed(data.data(), data.size(),
                              XXH3_64bits(numbers.begin(), numbers.size() * sizeof(uint64_t)));
}

uint64_t Checksum(const Mark& mark, std::string_view data) {
  return Checksum({mark.tick, mark.batch_count, mark.simulation_version}, data);
}

absl::Status Damaged(const absl::AlphaNum& what) {
  return absl::DataLossError(absl::StrCat("it is damaged: ", what));
}

bool Parse(std::string_view bytes, google::protobuf::Message& message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

absl::Status SyncFolderOf(const std::string& path) {
  const std::string folder = std::filesystem::absolute(path).parent_path();
  const int handle = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  absl::Status status =
      handle >= 0 && fsync(handle) == 0 ? absl::OkStatus() : proto::FileError("sync", folder);
  if (handle >= 0) close(handle);
  return status;
}

}  // namespace

absl::StatusOr<PackedCheckpoint> PackedCheckpoint::Of(Mark mark,
                                                      const absl::StatusOr<std::string>& snapshot,
                                                      const GiveWay& give_way) {
  THRONG_RETURN_IF_ERROR(snapshot.status());
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> packer(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (packer == nullptr) return absl::ResourceExhaustedError("there is no memory to compress in");
  ZSTD_CCtx_setParameter(packer.get(), ZSTD_c_compressionLevel, kCompressionLevel);
  ZSTD_CCtx_setPledgedSrcSize(packer.get(), snapshot->size());
  std::string bytes;
  bytes.reserve(ZSTD_compressBound(snapshot->size()));
  std::string piece(ZSTD_CStreamOutSize(), '\0');
  ZSTD_inBuffer in{snapshot->data(), 0, 0};
  for (bool done = false; !done;) {
    if (give_way) give_way();
    in.size = std::min(in.pos + ZSTD_CStreamInSize(), snapshot->size());
    const bool last = in.size == snapshot->size();
    ZSTD_outBuffer out{piece.data(), piece.size(), 0};
    const size_t left =
        ZSTD_compressStream2(packer.get(), &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left) != 0) return absl::ResourceExhaustedError(ZSTD_getErrorName(left));
    bytes.append(piece, 0, out.pos);
    done = last && left == 0;
  }
  return PackedCheckpoint{mark, std::move(bytes)};
}

absl::StatusOr<WorldFile> WorldFile::Read(const std::string& path) {
  absl::StatusOr<Database> database = Database::Open(path, Database::Mode::kRead);
  THRONG_RETURN_IF_ERROR(database.status());
  THRONG_RETURN_IF_ERROR(database->Run("BEGIN"));
  const absl::StatusOr<uint64_t> application = database->Number("PRAGMA application_id");
  THRONG_RETURN_IF_ERROR(application.status());
  if (*application != kApplicationId) return absl::DataLossError("it is not a Throng world file");
  if (const uint64_t format = database->Number("PRAGMA user_version").value_or(0);
      format != kFormat) {
    return absl::FailedPreconditionError(
        absl::StrFormat("it has format %d, but this version reads format %d", format, kFormat));
  }
  // SQLite takes what is missing from the last page for zeros.
  std::error_code ignored;
  if (std::filesystem::file_size(path, ignored) %
              database->Number("PRAGMA page_size").value_or(1) !=
          0 &&
      !std::filesystem::exists(path + "-wal", ignored)) {
    return Damaged("it is cut short");
  }
  return WorldFile(*std::move(database));
}

absl::StatusOr<WorldFile> WorldFile::Write(const std::string& path) {
  absl::StatusOr<Database> database = Database::Open(path, Database::Mode::kWrite);
  THRONG_RETURN_IF_ERROR(database.status());
  // One sync for each commit. A server has a connection for each world, so each has a small cache.
  for (const char* pragma :
       {"PRAGMA synchronous = FULL", "PRAGMA journal_mode = WAL", "PRAGMA secure_delete = OFF",
        "PRAGMA cache_size = -256", "PRAGMA journal_size_limit = 8388608"}) {
    THRONG_RETURN_IF_ERROR(database->Run(pragma));
  }
  return WorldFile(*std::move(database));
}

absl::Status WorldFile::Create(const std::string& path, const v1::WorldHead& head,
                               const PackedCheckpoint& first) {
  const std::string draft = path + ".new";
  THRONG_RETURN_IF_ERROR(RemoveWorldFile(draft));
  absl::Status status = [&] {
    absl::StatusOr<Database> database = Database::Open(draft, Database::Mode::kCreate);
    THRONG_RETURN_IF_ERROR(database.status());
    WorldFile file(*std::move(database));
    const Database& sql = file.database_;
    // A draft that fails is thrown away, so it needs no journal.
    THRONG_RETURN_IF_ERROR(sql.Run("PRAGMA journal_mode = MEMORY"));
    return sql.Transact([&] {
      THRONG_RETURN_IF_ERROR(
          sql.Run(absl::StrCat("PRAGMA application_id = ", kApplicationId).c_str()));
      THRONG_RETURN_IF_ERROR(sql.Run(absl::StrCat("PRAGMA user_version = ", kFormat).c_str()));
      for (const char* table : kSchema) THRONG_RETURN_IF_ERROR(sql.Run(table));
      THRONG_RETURN_IF_ERROR(file.PutHead(head));
      return file.PutCheckpoint(first);
    });
  }();
  // The side files of an earlier world of this name would be taken for this one's.
  std::error_code ignored;
  if (status.ok() && !std::filesystem::exists(path, ignored)) status = RemoveWorldFile(path);
  if (status.ok()) status = RenameDurably(draft, path);
  if (!status.ok()) RemoveWorldFile(draft).IgnoreError();
  return status;
}

absl::Status WorldFile::Verify() const {
  THRONG_RETURN_IF_ERROR(database_.ForEachRow("PRAGMA quick_check(1)", {}, [](Row row) {
    return row.Bytes(0) == "ok" ? absl::OkStatus() : Damaged(proto::Quoted(row.Bytes(0)));
  }));
  const absl::StatusOr<v1::WorldHead> head = Head();
  THRONG_RETURN_IF_ERROR(head.status());
  const absl::StatusOr<std::vector<Mark>> marks = Marks();
  THRONG_RETURN_IF_ERROR(marks.status());
  const auto accept = [](const auto&... /*anything*/) { return absl::OkStatus(); };
  for (const Mark& mark : *marks) {
    THRONG_RETURN_IF_ERROR(WithPacked(mark, accept));
    if (mark.tick > head->tick() || mark.batch_count > head->batch_count())
      return Damaged("a checkpoint is ahead of the head");
  }
  return ForEachBatch(marks->front().batch_count, head->batch_count(), accept);
}

absl::StatusOr<v1::WorldHead> WorldFile::Head() const {
  v1::WorldHead head;
  bool whole = false;
  THRONG_RETURN_IF_ERROR(database_.ForEachRow("SELECT data, checksum FROM head", {}, [&](Row row) {
    whole = row.Number(1) == Checksum({}, row.Bytes(0)) && Parse(row.Bytes(0), head);
    return absl::OkStatus();
  }));
  if (!whole) return Damaged("its head does not match its checksum");
  return head;
}

absl::StatusOr<std::vector<Mark>> WorldFile::Marks() const {
  std::vector<Mark> marks;
  THRONG_RETURN_IF_ERROR(database_.ForEachRow(
      "SELECT tick, batch_count, simulation_version, id FROM checkpoints ORDER BY id", {},
      [&](Row row) {
        marks.push_back({row.Number(0), row.Number(1), row.Number(2), row.Number(3)});
        return absl::OkStatus();
      }));
  if (marks.empty()) return Damaged("it has no checkpoint");
  return marks;
}

absl::Status WorldFile::WithPacked(const Mark& mark,
                                   absl::FunctionRef<absl::Status(std::string_view)> use) const {
  absl::Status status =
      Damaged(absl::StrCat("the checkpoint of tick ", mark.tick, " does not match its checksum"));
  THRONG_RETURN_IF_ERROR(database_.ForEachRow("SELECT data, checksum FROM checkpoints WHERE id = ?",
                                              {mark.id}, [&](Row row) {
                                                if (row.Number(1) == Checksum(mark, row.Bytes(0)))
                                                  status = use(row.Bytes(0));
                                                return absl::OkStatus();
                                              }));
  return status;
}

absl::StatusOr<std::string> WorldFile::Snapshot(const Mark& mark) const {
  std::string snapshot;
  THRONG_RETURN_IF_ERROR(WithPacked(mark, [&](std::string_view packed) {
    // The codes for an error and an unknown size are past this limit too.
    const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    if (size <= INT_MAX) snapshot.resize(size);
    const bool whole = size <= INT_MAX &&
                       ZSTD_decompress(snapshot.data(), size, packed.data(), packed.size()) == size;
    return whole ? absl::OkStatus() : Damaged("a checkpoint cannot be unpacked");
  }));
  return snapshot;
}

absl::Status WorldFile::ForEachBatch(
    uint64_t after, uint64_t last,
    absl::FunctionRef<absl::Status(uint64_t number, uint64_t tick, v1::CommandBatch)> visit) const {
  const auto lost = [&] {
    return Damaged(absl::StrCat("batch ", after + 1, " is missing or does not match its checksum"));
  };
  THRONG_RETURN_IF_ERROR(database_.ForEachRow(
      "SELECT tick, checksum, data FROM batches WHERE number > ? ORDER BY number", {after},
      [&](Row row) {
        v1::CommandBatch batch;
        if (row.Number(1) != Checksum({after + 1, row.Number(0)}, row.Bytes(2)) ||
            !Parse(row.Bytes(2), batch)) {
          return lost();
        }
        return visit(++after, row.Number(0), std::move(batch));
      }));
  return after == last ? absl::OkStatus() : lost();
}

absl::StatusOr<Hashes> WorldFile::HashesFrom(uint64_t tick) const {
  Hashes hashes;
  THRONG_RETURN_IF_ERROR(
      database_.ForEachRow("SELECT tick, hash FROM hashes WHERE tick >= ?", {tick}, [&](Row row) {
        hashes[row.Number(0)] = row.Number(1);
        return absl::OkStatus();
      }));
  return hashes;
}

absl::Status WorldFile::PutHead(const v1::WorldHead& head) {
  const std::string data = head.SerializeAsString();
  return database_.Run("REPLACE INTO head VALUES (1, ?, ?)", {data, Checksum({}, data)});
}

absl::Status WorldFile::PutCheckpoint(const PackedCheckpoint& checkpoint) {
  const Mark& mark = checkpoint.mark;
  return database_.Run("INSERT INTO checkpoints VALUES (NULL, ?, ?, ?, ?, ?)",
                       {mark.tick, mark.batch_count, mark.simulation_version,
                        Checksum(mark, checkpoint.bytes), checkpoint.bytes});
}

absl::Status WorldFile::Commit(const v1::WorldHead& head, std::span<const LoggedBatch> batches,
                               const Hashes& hashes) {
  return database_.Transact([&] {
    // A commit that reported failure may have got through after all, so rows are replaced.
    for (const auto& [number, tick, wire] : batches) {
      const std::string& data = *wire;
      THRONG_RETURN_IF_ERROR(database_.Run("REPLACE INTO batches VALUES (?, ?, ?, ?)",
                                           {number, tick, Checksum({number, tick}, data), data}));
    }
    for (const auto& [tick, hash] : hashes) {
      THRONG_RETURN_IF_ERROR(database_.Run("REPLACE INTO hashes VALUES (?, ?)", {tick, hash}));
    }
    return PutHead(head);
  });
}

absl::Status WorldFile::AddCheckpoint(const PackedCheckpoint& checkpoint, uint64_t keep_from,
                                      bool recording) {
  return database_.Transact([&] {
    THRONG_RETURN_IF_ERROR(PutCheckpoint(checkpoint));
    const absl::StatusOr<std::vector<Mark>> marks = Marks();
    THRONG_RETURN_IF_ERROR(marks.status());
    size_t oldest = 0;
    for (size_t i = 0; i + 1 < marks->size(); ++i) {
      const Mark& mark = (*marks)[i];
      const Mark& next = (*marks)[i + 1];
      const bool replay_restores_it = i == 0 || !mark.FollowsExactlyFrom((*marks)[i - 1]);
      if ((recording && replay_restores_it) || (next.tick > keep_from && next.tick != mark.tick))
        continue;
      THRONG_RETURN_IF_ERROR(database_.Run("DELETE FROM checkpoints WHERE id = ?", {mark.id}));
      if (oldest == i) ++oldest;
    }
    THRONG_RETURN_IF_ERROR(
        database_.Run("DELETE FROM batches WHERE number <= ?", {(*marks)[oldest].batch_count}));
    return database_.Run("DELETE FROM hashes WHERE tick < ?", {(*marks)[oldest].tick});
  });
}

absl::Status WorldFile::Settle() {
  const absl::StatusOr<uint64_t> busy = database_.Number("PRAGMA wal_checkpoint(TRUNCATE)");
  return busy.value_or(0) != 0 ? absl::FailedPreconditionError("another program is reading it")
                               : busy.status();
}

absl::Status WorldFile::Consolidate() { return database_.Run("PRAGMA journal_mode = DELETE"); }

absl::Status RemoveWorldFile(const std::string& path) {
  bool removed = false;
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
    const std::string name = path + suffix;
    if (unlink(name.c_str()) == 0) {
      removed = true;
    } else if (errno != ENOENT) {
      return proto::FileError("delete", name);
    }
  }
  return removed ? SyncFolderOf(path) : absl::OkStatus();
}

absl::Status RenameDurably(const std::string& from, const std::string& to) {
  // The server holds the lock on its folder, so no file of its own can appear in between.
  if (access(to.c_str(), F_OK) == 0)
    return absl::AlreadyExistsError(absl::StrCat(to, " is in the way"));
  if (rename(from.c_str(), to.c_str()) != 0) return proto::FileError("write", to);
  THRONG_RETURN_IF_ERROR(SyncFolderOf(to));
  return SyncFolderOf(from);
}

}  // namespace throng::server
