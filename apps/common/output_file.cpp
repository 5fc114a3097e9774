#include "common/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

namespace warploom::app {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_bytes = 1 << 16;

/// True for /dev/stdout and its like. Renaming over such a file would undo the shell's `>>`.
bool is_standard_output(const struct stat& file) {
  struct stat standard{};
  return ::fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file.st_dev && standard.st_ino == file.st_ino;
}

/// Unlike fs::canonical, this follows a link whose target does not exist yet. The caller has ruled out loops.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

/// The newest temporary file, while it is unfinished.
std::atomic<const char*> unfinished{nullptr};

void remove_unfinished_and_end(int signal) {
  if (const char* path = unfinished.load()) ::unlink(path);
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

/// Leaves alone the signals that are ignored or handled, as under nohup.
void remove_if_interrupted(const fs::path& path) {
  unfinished = path.c_str();
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    struct sigaction earlier{};
    ::sigaction(signal, nullptr, &earlier);
    if (earlier.sa_handler == SIG_DFL) static_cast<void>(std::signal(signal, remove_unfinished_and_end));
  }
}

}  // namespace

output_file::output_file(const std::string& path) : name_(path), buffer_(buffer_bytes), stream_(this) {
  setp(buffer_.data(), buffer_.data() + buffer_.size());
  stream_.exceptions(std::ios::badbit);  // passes on what check() throws

  const bool unnamed = path.empty() || path == "-";
  struct stat file{};
  const bool exists = !unnamed && ::stat(path.c_str(), &file) == 0;
  check(unnamed || exists || errno == ENOENT);

  if (unnamed || (exists && is_standard_output(file))) {
    name_ = "standard output";
    descriptor_ = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    check(descriptor_ >= 0);
  } else if (exists && !S_ISREG(file.st_mode)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    check(descriptor_ >= 0);
  } else {
    destination_ = follow_links(fs::absolute(path));
    check(!exists || ::access(destination_.c_str(), W_OK) == 0);
    check(::access(destination_.parent_path().c_str(), W_OK | X_OK) == 0);
  }
}

output_file::~output_file() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  forget_temporary();
}

void output_file::commit() {
  sync();
  // Some file systems admit to being full only when the data has to reach the disk.
  if (!temporary_.empty()) check(::fsync(descriptor_) == 0);
  check(::close(std::exchange(descriptor_, -1)) == 0);
  if (!temporary_.empty()) check(::rename(temporary_.c_str(), destination_.c_str()) == 0);
  forget_temporary();
}

void output_file::forget_temporary() {
  const char* own = temporary_.c_str();
  unfinished.compare_exchange_strong(own, nullptr);
  temporary_.clear();
}

output_file::int_type output_file::overflow(int_type next) {
  sync();
  return next == traits_type::eof() ? traits_type::not_eof(next) : sputc(traits_type::to_char_type(next));
}

int output_file::sync() {
  if (descriptor_ < 0 && !destination_.empty()) open_temporary();
  for (const char* next = pbase(); next != pptr();) {
    const ssize_t written = ::write(descriptor_, next, pptr() - next);
    check(written >= 0 || errno == EINTR);
    if (written > 0) next += written;
  }
  setp(pbase(), epptr());
  return 0;
}

void output_file::open_temporary() {
  for (unsigned attempt = 0; descriptor_ < 0; ++attempt) {
    const fs::path candidate =
        destination_.parent_path() / (".warploom-" + std::to_string(::getpid()) + "-" + std::to_string(attempt));
    descriptor_ = ::open(candidate.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    check(descriptor_ >= 0 || errno == EEXIST);
    if (descriptor_ >= 0) temporary_ = candidate;
  }
  remove_if_interrupted(temporary_);
  struct stat old{};
  if (::stat(destination_.c_str(), &old) == 0) check(::fchmod(descriptor_, old.st_mode & 0777) == 0);
}

void output_file::check(bool succeeded) const {
  if (succeeded) return;
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write " + name_);
}

}  // namespace warploom::app
