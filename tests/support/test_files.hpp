#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>

namespace warploom::test {

/// A fresh folder that goes away with its contents.
class scratch_folder {
 public:
  scratch_folder() : folder_(std::filesystem::temp_directory_path() / "warploom-test-XXXXXX") {
    if (::mkdtemp(folder_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), folder_);
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view contents) {
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream contents;
    contents << std::ifstream(path(name), std::ios::binary).rdbuf();
    return contents.str();
  }

  [[nodiscard]] auto file_count() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

 private:
  std::string folder_;
};

/// An environment variable, or what the build chose if it is not set.
inline std::string setting(const char* variable, const char* otherwise) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : otherwise;
}

/// The path of a file among the real inputs, or empty if it is not there.
inline std::string data_file(const std::string& name) {
  const std::string path = setting("WARPLOOM_DATA_DIR", WARPLOOM_DATA_DIR) + "/" + name;
  return std::filesystem::exists(path) ? path : std::string();
}

}  // namespace warploom::test
