#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace throng::testing {

// A folder that is removed with all that is in it.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string Path(const std::string& name) const { return path_ / name; }
  // Returns the path.
  std::string Write(const std::string& name, const std::string& bytes) const;
  std::string Read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

struct Finished {
  int status;  // Or minus the signal that ended it.
  std::string out;
  std::string err;
};

// A program, running: one of the project's, or one on PATH. It is killed if it is not waited for.
class Process {
 public:
  explicit Process(std::vector<std::string> command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Waits for a line on stderr that holds `text`, and returns the rest of it.
  std::string AwaitLine(const std::string& text);
  pid_t pid() const { return pid_; }
  void Signal(int signal) const;
  Finished Wait();

 private:
  bool ReadMore();

  Folder folder_;
  pid_t pid_ = 0;
  int err_pipe_ = -1;
  std::string err_;
};

inline Finished Execute(std::vector<std::string> command) {
  return Process(std::move(command)).Wait();
}

}  // namespace throng::testing
