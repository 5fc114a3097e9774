#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "support/test_files.hpp"

namespace warploom::test {

struct program_run {
  int exit_code;
  std::string output;
  std::string errors;
};

/// Runs one of the built programs in `folder`, and kills it if it hangs. `launcher` goes before it: settings of the
/// environment, or mpirun. The environment variable WARPLOOM_PROGRAM_DIR overrides where the programs lie.
inline program_run run_program(const scratch_folder& folder, const std::string& name, const std::string& arguments,
                               const std::string& launcher = "") {
  const std::string command = "cd '" + folder.path("") + "' && timeout --kill-after=10 200 env " + launcher + " '" +
                              setting("WARPLOOM_PROGRAM_DIR", WARPLOOM_PROGRAM_DIR) + "/" + name +
                              "' </dev/null >stdout 2>stderr " + arguments;
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): the shell is the point
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, folder.read("stdout"), folder.read("stderr")};
}

}  // namespace warploom::test
