// The encodings in which Tiled saves the tiles of a layer.

#include <bit>
#include <cstring>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "import/level.h"
#include "import/refusal.h"
#include "import/tiled/file.h"
#include "zlib.h"
#include "zstd.h"

namespace throng::maps::tiled {
namespace {

static_assert(std::endian::native == std::endian::little, "as tile ids are in base64");

// Both return how many bytes they wrote, or nothing if the data is damaged or does not fit.

std::optional<size_t> Inflate(const std::string& packed, std::string& bytes) {
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data())),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(bytes.data()),
                  .avail_out = static_cast<uInt>(bytes.size())};
  constexpr int kZlibOrGzip = MAX_WBITS + 32;
  const bool whole =
      inflateInit2(&stream, kZlibOrGzip) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return whole ? std::optional(stream.total_out) : std::nullopt;
}

std::optional<size_t> Unzstd(const std::string& packed, std::string& bytes) {
  const size_t size = ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size());
  return ZSTD_isError(size) == 0 ? std::optional(size) : std::nullopt;
}

std::vector<uint32_t> FromBase64(const std::string& text, const std::string& compression,
                                 size_t count) {
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes)) Refuse("its data is not valid base64; %s", kSaveAgain);
  if (!compression.empty()) {
    if (compression != "zlib" && compression != "gzip" && compression != "zstd")
      Refuse("its compression is %s; save it with zlib, gzip, zstd or none", Name(compression));
    const std::string packed = std::exchange(bytes, std::string(count * sizeof(uint32_t), '\0'));
    const std::optional<size_t> size =
        compression == "zstd" ? Unzstd(packed, bytes) : Inflate(packed, bytes);
    if (!size) {
      Refuse("its %s data is cut short or damaged, or holds more than its %d tiles; %s",
             compression, count, kSaveAgain);
    }
    bytes.resize(*size);
  }
  std::vector<uint32_t> tiles(bytes.size() / sizeof(uint32_t));
  std::copy_n(bytes.data(), tiles.size() * sizeof(uint32_t), reinterpret_cast<char*>(tiles.data()));
  return tiles;
}

std::vector<uint32_t> FromCsv(const std::string& text) {
  std::vector<uint32_t> tiles;
  for (const absl::string_view number : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    if (!absl::SimpleAtoi(number, &tiles.emplace_back()))
      Refuse("its data has %s, which is no tile; %s", Name(std::string(number)), kSaveAgain);
  }
  return tiles;
}

std::vector<uint32_t> FromList(const Json& list) {
  std::vector<uint32_t> tiles;
  for (const Json& tile : list) {
    if (!tile.is_number()) Refuse("data[%d] is no tile; %s", tiles.size(), kSaveAgain);
    tiles.push_back(static_cast<uint32_t>(std::clamp<double>(tile.get<double>(), 0, UINT32_MAX)));
  }
  return tiles;
}

}  // namespace

std::vector<uint32_t> TilesOf(const Json& layer, const Json& part, int64_t columns, int64_t rows) {
  CheckGridSize(columns, rows, "tiles");
  const std::string& encoding = TextOf(layer, "encoding");
  std::vector<uint32_t> tiles;
  if (FieldOf(part, "data").is_array()) {
    tiles = FromList(FieldOf(part, "data"));
  } else if (encoding == "base64") {
    tiles = FromBase64(TextOf(part, "data"), TextOf(layer, "compression"), columns * rows);
  } else if (encoding == "csv" || encoding.empty()) {
    tiles = FromCsv(TextOf(part, "data"));
  } else {
    Refuse("its encoding is %s; save it as CSV or base64", Name(encoding));
  }
  if (std::ssize(tiles) == columns * rows) return tiles;
  Refuse("it has %d tiles, but %d by %d need %d; %s", tiles.size(), columns, rows, columns * rows,
         kSaveAgain);
}

}  // namespace throng::maps::tiled
