#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace warploom::app {

inline constexpr int exit_failed = 1;  ///< The run failed: bad input, a wrong result, a CUDA error.
inline constexpr int exit_usage = 2;   ///< The command line is wrong.

/// Thrown by an app for options that parse but make no sense together. Ends the program with `exit_usage`.
struct usage_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class backend_choice { automatic, cuda, cpu };

/// The options that the demo apps share.
struct common_options {
  backend_choice backend = backend_choice::automatic;  ///< --backend cuda|cpu
  std::string output;                                  ///< -o FILE; empty means standard output
  bool compare = false;                                ///< --compare
};

/// An app's options, with --help and --version. It hides CLI11, which is slow to compile.
///
///     common_options common;
///     command_line line("warploom-sort", "Sorts the segments of a ragged array.", common);
///     line.option("--seed", seed, "Seed of the generated input");
///     return line.run(argc, argv, [&] { sort(common, seed); });
///
/// Variables are bound by reference, and their initial values are the defaults.
class command_line {
 public:
  command_line(std::string program, std::string description);
  /// Also binds --backend, -o and --compare.
  command_line(std::string program, std::string description, common_options& common);
  ~command_line();

  /// A name without dashes is an optional positional argument.
  void option(const std::string& name, std::string& value, const std::string& help);
  void option(const std::string& name, std::vector<std::string>& values, const std::string& help);

  /// A number: int, unsigned, std::int64_t, std::uint64_t or double.
  template <class Number>
  void option(const std::string& name, Number& value, const std::string& help) {
    add_number(name, &value, help);
  }
  /// A number that must lie in [least, most].
  template <class Number>
  void option(const std::string& name, Number& value, const std::string& help, double least, double most) {
    add_number(name, &value, help);
    limit(name, least, most);
  }

  void flag(const std::string& name, bool& value, const std::string& help);
  void choice(const std::string& name, std::string& value, std::vector<std::string> allowed, const std::string& help);
  /// A size such as 4096, 64K, 512MB or 2GiB. Units are powers of 1024.
  void byte_size(const std::string& name, std::uint64_t& value, const std::string& help);

  /// Whether the user gave this option. For use inside the body of `run`.
  [[nodiscard]] bool given(const std::string& name) const;
  /// Throws a `usage_error` for the first of these that the user gave: its name, and then `reason`.
  void refuse(std::initializer_list<const char*> names, const std::string& reason) const;

  /// Parses, runs `body` and returns the exit code. An exception becomes one line on standard error.
  int run(int argc, const char* const* argv, const std::function<void()>& body) noexcept;

 private:
  using number_pointer = std::variant<int*, unsigned*, std::int64_t*, std::uint64_t*, double*>;
  void add_number(const std::string& name, number_pointer value, const std::string& help);
  void limit(const std::string& name, double least, double most);

  struct parser;
  std::unique_ptr<parser> parser_;
};

}  // namespace warploom::app
