#pragma once

#include <string>

#include "apps/common/run_program.hpp"
#include "support/fixture.hpp"

namespace warploom::test {

/// Runs an app as a user would, in a scratch folder, on each back end.
class program_test : public backend_test {
 protected:
  explicit program_test(std::string program) : program_(std::move(program)) {}

  program_run run(const std::string& arguments) const {
    return run_program(folder, program_, "--backend " + name_of(GetParam()) + " " + arguments);
  }

  /// The run must fail, name `cause`, and leave its output file as it was.
  void expect_refusal(const std::string& arguments, int exit_code, const std::string& cause) {
    folder.write("out", "old");
    const program_run refused = run("-o out " + arguments);
    EXPECT_EQ(refused.exit_code, exit_code) << arguments;
    EXPECT_THAT(refused.errors, ::testing::HasSubstr(cause));
    EXPECT_EQ(folder.read("out"), "old");
  }

  scratch_folder folder;

 private:
  std::string program_;
};

}  // namespace warploom::test
