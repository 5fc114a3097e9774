// Debuggers and users turn CUDA's concurrency off. Every app must still end well.
#include "apps/common/run_program.hpp"
#include "support/fixture.hpp"

namespace warploom::test {
namespace {

class blocking_launches : public backend_test {
 protected:
  static void expect_success(const std::string& program, const std::string& arguments) {
    const program_run done =
        run_program({}, program, arguments, "CUDA_LAUNCH_BLOCKING=1 CUDA_DEVICE_MAX_CONNECTIONS=1");
    EXPECT_EQ(done.exit_code, 0) << program << ": " << done.errors;
  }
};
WARPLOOM_TEST_ON_BOTH(blocking_launches);

TEST_P(blocking_launches, let_every_app_finish) {
  const std::string where = "--backend " + name_of(GetParam());
  expect_success("warploom-align", where + " --count 20");
  expect_success("warploom-chains", where + " --chains 4");
  expect_success("warploom-info", where);
  expect_success("warploom-sort", where + " --segments 50");
  expect_success("warploom-spgemm", where + " --rows 50");
  expect_success("warploom-stream", where + " --elements 100000 --device-memory 64K");
  if (on_gpu()) expect_success("warploom-bench", "--filter round-trip/1/ --filter replay/10k/small/flat --effort 0.01");
}

}  // namespace
}  // namespace warploom::test
