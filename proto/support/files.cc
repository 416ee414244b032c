#include "throng/proto/files.h"

#include <iconv.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"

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

absl::StatusOr<std::string_view> AsUtf8(std::string_view bytes, std::string& buffer) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  if (!bytes.starts_with("\xFE\xFF") && !bytes.starts_with("\xFF\xFE")) return bytes;
  buffer.resize(2 * bytes.size());
  char* in = const_cast<char*>(bytes.data());
  char* out = buffer.data();
  // A shell that appends a line end to such a file leaves an odd byte.
  size_t in_left = bytes.size() - bytes.size() % 2;
  size_t out_left = buffer.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0)
    return absl::InvalidArgumentError(absl::StrCat("not valid UTF-16 at byte ", in - bytes.data()));
  return std::string_view(buffer.data(), out);
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  const absl::StatusOr<std::string> bytes = ReadFile(path);
  if (!bytes.ok()) return bytes;
  std::string buffer;
  const absl::StatusOr<std::string_view> text = AsUtf8(*bytes, buffer);
  THRONG_RETURN_IF_ERROR(At(path, text.status()));
  return std::string(*text);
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
