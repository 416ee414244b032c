#include "throng/proto/files.h"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "absl/strings/str_format.h"

namespace throng::proto {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

bool Write(const std::string& path, std::string_view bytes) {
  File file(std::fopen(path.c_str(), "wb"), std::fclose);
  return file != nullptr &&
         std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
         std::fclose(file.release()) == 0;
}

void AppendUtf8(uint32_t point, std::string& text) {
  const int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
  text += static_cast<char>((more > 0 ? 0xFF80 >> more : 0) | point >> 6 * more);
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (point >> 6 * i & 0x3F));
}

}  // namespace

absl::Status FileError(const char* action, const std::string& path) {
  const int cause = errno;
  return {absl::ErrnoToStatusCode(cause), absl::StrFormat("cannot %s %s: %s", action, path,
                                                          std::generic_category().message(cause))};
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (file == nullptr) return FileError("read", path);
  std::string bytes;
  char buffer[1 << 16];
  while (const size_t size = std::fread(buffer, 1, sizeof(buffer), file.get())) {
    bytes.append(buffer, size);
  }
  if (std::ferror(file.get()) != 0) return FileError("read", path);
  return bytes;
}

std::string_view AsUtf8(std::string_view bytes, std::string& buffer) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  if (!big_endian && !bytes.starts_with("\xFF\xFE")) return bytes;
  const auto unit = [&](size_t at) -> uint32_t {
    return static_cast<uint8_t>(bytes[at + !big_endian]) << 8 |
           static_cast<uint8_t>(bytes[at + big_endian]);
  };
  for (size_t i = 2; i + 1 < bytes.size(); i += 2) {
    uint32_t point = unit(i);
    if (point >> 10 == 0x36 && i + 3 < bytes.size())
      point = 0x10000 + ((point & 0x3FF) << 10 | (unit(i += 2) & 0x3FF));
    AppendUtf8(point, buffer);
  }
  return buffer;
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  const absl::StatusOr<std::string> bytes = ReadFile(path);
  if (!bytes.ok()) return bytes;
  std::string buffer;
  return std::string(AsUtf8(*bytes, buffer));
}

absl::Status WriteFile(const std::string& path, std::string_view bytes) {
  // A pipe, a device or a link must be written through, not replaced.
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, ignored);
  if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
    return Write(path, bytes) ? absl::OkStatus() : FileError("write", path);
  }
  const std::string partial = path + ".partial";
  if (Write(partial, bytes) && std::rename(partial.c_str(), path.c_str()) == 0)
    return absl::OkStatus();
  absl::Status error = FileError("write", path);
  std::filesystem::remove(partial, ignored);
  return error;
}

}  // namespace throng::proto
