// Fixtures that run warploom-align as a user does.
#pragma once

#include <gmock/gmock.h>
#include <warploom/warploom.hpp>

#include <string>

#include "apps/common/run_program.hpp"

namespace warploom::align {

class align_program : public testing::Test {
 protected:
  void SetUp() override {
    if (!gpu_available() && !cpu_available()) GTEST_SKIP() << "no back end is available";
    folder.write("q.fa", ">q1 first\nwwcwh\n>q2\nAAAAGGGG\n");
    folder.write("t.fq", "@t1\nWWUWH\n+\nIIIII\n@t2\nAAAACCGGGG\n+\nIIIIIIIIII\n");
  }

  /// Runs in the scratch folder, and returns the exit code.
  int run(const std::string& arguments, const std::string& launcher = "") {
    const test::program_run done = test::run_program(folder, "warploom-align", arguments, launcher);
    output = done.output;
    errors = done.errors;
    return done.exit_code;
  }

  test::scratch_folder folder;
  std::string output;
  std::string errors;
};

class mpi_test : public align_program {
 protected:
  void SetUp() override {
    if (launcher_.empty()) GTEST_SKIP() << "built without MPI";
    align_program::SetUp();
  }

  /// The variables let Open MPI run in a small container, over shared memory alone.
  int run_ranks(int count, const std::string& arguments) {
    return run(arguments,
               "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 "
               "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader " +
                   launcher_ + " -n " + std::to_string(count));
  }

  void expect_output_of_one_process(int ranks, const std::string& arguments) {
    ASSERT_EQ(run(arguments), 0) << errors;
    const std::string expected = output;
    ASSERT_NE(expected, "");
    ASSERT_EQ(run_ranks(ranks, arguments), 0) << errors;
    EXPECT_EQ(output, expected);
  }

 private:
  std::string launcher_ = test::setting("WARPLOOM_MPI_LAUNCHER", WARPLOOM_MPI_LAUNCHER);
};

}  // namespace warploom::align
