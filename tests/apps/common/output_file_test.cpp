#include "common/output_file.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "support/test_files.hpp"

namespace warploom::app {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::size_t several_buffers = 300'000;

void write_and_commit(const std::string& path, const std::string& text) {
  output_file file(path);
  file.stream() << text;
  file.commit();
}

TEST(output_file, replaces_a_file_and_keeps_its_permissions) {
  test::scratch_folder folder;
  const std::string path = folder.write("out", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  const std::string text(several_buffers, 'x');
  write_and_commit(path, text);
  EXPECT_EQ(folder.read("out"), text);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(output_file, an_empty_result_makes_an_empty_file) {
  const test::scratch_folder folder;
  write_and_commit(folder.path("out"), "");
  EXPECT_EQ(fs::file_size(folder.path("out")), 0U);
}

TEST(output_file, without_commit_nothing_changes) {
  test::scratch_folder folder;
  output_file(folder.write("out", "old")).stream() << std::string(several_buffers, 'x');
  output_file(folder.path("new")).stream() << std::string(several_buffers, 'x');
  EXPECT_EQ(folder.read("out"), "old");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(output_file, a_write_that_fails_midway_leaves_the_old_file) {
  test::scratch_folder folder;
  const std::string path = folder.write("out", "old");
  rlimit before{};
  ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit small{.rlim_cur = 100'000, .rlim_max = before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &small), 0);
  EXPECT_THROW(write_and_commit(path, std::string(several_buffers, 'x')), std::system_error);
  ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &before), 0);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(folder.read("out"), "old");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(output_file, follows_links_even_to_a_missing_file) {
  const test::scratch_folder folder;
  fs::create_symlink("target", folder.path("link"));
  for (const char* text : {"first", "second"}) {
    write_and_commit(folder.path("link"), text);
    EXPECT_TRUE(fs::is_symlink(folder.path("link")));
    EXPECT_EQ(folder.read("target"), text);
  }
}

TEST(output_file, writes_into_a_pipe) {
  const test::scratch_folder folder;
  const std::string path = folder.path("pipe");
  ASSERT_EQ(::mkfifo(path.c_str(), 0600), 0);
  const int reader = ::open(path.c_str(), O_RDONLY | O_NONBLOCK);
  write_and_commit(path, "hello");
  std::string received(5, ' ');
  EXPECT_EQ(::read(reader, received.data(), received.size()), 5);
  ::close(reader);
  EXPECT_EQ(received, "hello");
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST(output_file, writes_into_devices_and_reports_a_full_one) {
  write_and_commit("/dev/null", "hello");
  EXPECT_TRUE(fs::is_character_file("/dev/null"));
  EXPECT_THAT([] { write_and_commit("/dev/full", "hello"); }, ThrowsMessage<std::system_error>(HasSubstr("No space")));
}

TEST(output_file, a_run_that_is_interrupted_leaves_no_part_of_it) {
  const test::scratch_folder folder;
  const auto interrupt = [&] {
    output_file file(folder.path("out"));
    file.stream() << "hello" << std::flush;
    if (!fs::is_empty(folder.path(""))) static_cast<void>(std::raise(SIGTERM));
  };
  GTEST_FLAG_SET(death_test_style, "fast");  // so that the child has the same folder
  EXPECT_EXIT(interrupt(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_TRUE(fs::is_empty(folder.path("")));
}

TEST(output_file, has_three_names_for_standard_output) {
  testing::internal::CaptureStdout();
  for (const char* path : {"", "-", "/dev/stdout"}) write_and_commit(path, "x");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "xxx");
}

TEST(output_file, a_bad_path_fails_before_the_work) {
  const test::scratch_folder folder;
  fs::create_symlink("loop", folder.path("loop"));
  for (const char* name : {"missing/out", "", "loop"}) {
    EXPECT_THAT([&] { const output_file file(folder.path(name)); },
                ThrowsMessage<std::system_error>(HasSubstr(folder.path(name))));
  }
}

}  // namespace
}  // namespace warploom::app
