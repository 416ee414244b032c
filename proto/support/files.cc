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
