#pragma once

#include <filesystem>
#include <optional>
#include <ostream>
#include <streambuf>
#include <string>
#include <vector>

namespace warploom::app {

/// Where an app's result goes. Construct it before the work, so that a bad path fails early; `commit()` after.
///
/// A regular file is written beside its destination and renamed over it by `commit()`, so a run that fails leaves
/// the old file as it was. A symbolic link is followed and kept. Devices and pipes are written directly.
/// Every failure, a full disk included, throws std::system_error with the file's name.
class output_file : private std::streambuf {
 public:
  /// An empty path, or "-", means standard output.
  explicit output_file(const std::string& path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file() override;

  std::ostream& stream() { return stream_; }

  /// Writes what is buffered and puts the file in place. Call it once.
  void commit();

 private:
  int_type overflow(int_type next) override;
  int sync() override;
  void open_temporary();
  void forget_temporary();
  void check(bool succeeded) const;

  std::string name_;                   // as the user knows it
  std::filesystem::path destination_;  // empty when writing directly
  std::filesystem::path temporary_;    // made at the first write, and removed if a signal ends the run
  int descriptor_ = -1;
  std::vector<char> buffer_;
  std::ostream stream_;
};

/// The file that -o names. Without one: nothing if the result is written only on request, else standard output.
inline std::optional<output_file> open_output(const std::string& path, bool only_on_request) {
  return only_on_request && path.empty() ? std::nullopt : std::make_optional<output_file>(path);
}

}  // namespace warploom::app
