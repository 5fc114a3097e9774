#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "apps/common/test_files.hpp"

namespace warploom::test {

struct program_run {
  int exit_code;
  std::string output;
  std::string errors;
};

/// Runs one of the built programs in `folder`. The environment variable WARPLOOM_PROGRAM_DIR overrides where it lies.
inline program_run run_program(const scratch_folder& folder, const std::string& name, const std::string& arguments) {
  const char* const moved = std::getenv("WARPLOOM_PROGRAM_DIR");
  const std::string command = "cd '" + folder.path("") + "' && '" + (moved != nullptr ? moved : WARPLOOM_PROGRAM_DIR) +
                              "/" + name + "' >stdout 2>stderr " + arguments;
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): the shell is the point
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, folder.read("stdout"), folder.read("stderr")};
}

}  // namespace warploom::test
