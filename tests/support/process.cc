#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace throng::testing {

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "throng-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Folder::Write(const std::string& name, const std::string& bytes) const {
  std::ofstream(Path(name), std::ios::binary) << bytes;
  return Path(name);
}

std::string Folder::Read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(Path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

Process::Process(std::vector<std::string> command) {
  if (command[0].starts_with("throng")) command[0] = THRONG_BIN_DIR "/" + command[0];
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, folder_.Path("out").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  const int error = posix_spawnp(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  err_pipe_ = ends[0];
  if (error != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  if (pid_ != 0) {
    Signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(err_pipe_);
}

bool Process::ReadMore() {
  char buffer[4096];
  const ssize_t size = read(err_pipe_, buffer, sizeof(buffer));
  if (size > 0) err_.append(buffer, size);
  return size > 0;
}

std::string Process::AwaitLine(const std::string& text) {
  do {
    const size_t start = err_.find(text);
    const size_t end = err_.find('\n', start);
    if (end != std::string::npos)
      return err_.substr(start + text.size(), end - start - text.size());
  } while (ReadMore());
  throw std::runtime_error("it ended without saying \"" + text + "\": " + err_);
}

void Process::Signal(int signal) const { kill(pid_, signal); }

Finished Process::Wait() {
  while (ReadMore()) {
  }
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), folder_.Read("out"), err_};
}

}  // namespace throng::testing
