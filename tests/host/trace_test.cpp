// The file that WARPLOOM_TRACE names.
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "host/driver.hpp"
#include "support/test_files.hpp"

namespace warploom::test {
namespace {

using nlohmann::json;

class traces : public backend_test {
 protected:
  traces() { trace_to("trace.json"); }
  ~traces() override { unsetenv("WARPLOOM_TRACE"); }

  void trace_to(const char* name) const { setenv("WARPLOOM_TRACE", folder_.path(name).c_str(), 1); }
  json read(const char* name = "trace.json") const { return json::parse(folder_.read(name)); }

  static std::vector<json> events(const json& trace, const char* key, const char* value) {
    std::vector<json> found;
    for (const json& event : trace.at("traceEvents")) {
      if (event.value(key, "") == value) found.push_back(event);
    }
    return found;
  }

 private:
  scratch_folder folder_;
};
WARPLOOM_TEST_ON_BOTH(traces);

constexpr double rounding = 0.002;

/// The pages that a unit held, and when.
struct tenancy {
  int block;
  double start;
  double end;
  u32 first_byte;
  u32 end_byte;

  explicit tenancy(const json& unit)
      : block{unit.at("pid")},
        start{unit.at("ts")},
        end{start + unit.at("dur").get<double>()},
        first_byte{unit.at("args").at("slab_offset")},
        end_byte{first_byte + unit.at("args").at("slab_bytes").get<u32>()} {}

  bool collides_with(const tenancy& other) const {
    return block == other.block && std::max(start, other.start) + rounding < std::min(end, other.end) &&
           std::max(first_byte, other.first_byte) < std::min(end_byte, other.end_byte);
  }
};

/// Checks that the driver's first `size` units are each shown once, in a slab of their own. Returns those, by unit.
std::map<u32, tenancy> slabs_of(const json& trace, const std::vector<json>& units, u32 size) {
  EXPECT_EQ(trace.at("otherData").at("units_left_out"), 0);
  EXPECT_EQ(units.size(), size);
  std::map<u32, tenancy> slabs;
  for (const json& event : units) {
    const json& details = event.at("args");
    const u32 unit = details.at("unit");
    EXPECT_LT(unit, size);
    EXPECT_EQ(details.at("bytes"), driver::bytes_of(unit));
    EXPECT_EQ(details.at("warps"), driver::warps_of(unit));
    const tenancy held{event};
    EXPECT_GE(held.end_byte - held.first_byte, driver::bytes_of(unit));
    EXPECT_LE(held.end_byte, trace.at("otherData").at("arena_bytes").get<u32>());
    EXPECT_TRUE(std::ranges::none_of(slabs, [&](const auto& other) { return held.collides_with(other.second); }))
        << event;
    slabs.emplace(unit, held);
  }
  return slabs;
}

TEST_P(traces, show_each_unit_once_in_a_slab_of_its_own) {
  constexpr u32 size = 1500;
  driver{settings()}.submit(size).wait();
  const json trace = read();
  EXPECT_EQ(slabs_of(trace, events(trace, "cat", "unit"), size).size(), size);
}

TEST_P(traces, show_each_unit_of_a_graph_after_its_predecessor) {
  constexpr u32 size = 500;
  driver::run_tree(settings(), size);
  const json trace = read();
  const std::map<u32, tenancy> slabs = slabs_of(trace, events(trace, "cat", "unit"), size);
  ASSERT_EQ(slabs.size(), size);
  for (u32 unit = 1; unit < size; ++unit) EXPECT_GE(slabs.at(unit).start + rounding, slabs.at(unit / 2).end) << unit;
}

TEST_P(traces, show_what_the_host_did_and_each_unit_after_its_doorbell) {
  {
    driver rt{settings()};
    rt.submit(10);
    rt.park();
    rt.replay();
  }
  const json trace = read();
  EXPECT_EQ(events(trace, "name", "bin").size(), 2U);  // the plan, and the first batch
  EXPECT_EQ(events(trace, "name", "wake").size(), 2U);
  EXPECT_EQ(events(trace, "name", "park").size(), 1U);
  const std::vector<json> doorbells = events(trace, "name", "doorbell");
  const std::vector<json> units = events(trace, "cat", "unit");
  ASSERT_EQ(doorbells.size(), 2U);
  ASSERT_EQ(units.size(), 110U);
  for (const json& unit : units) {
    const json& doorbell = doorbells.at(unit.at("args").at("batch").get<std::size_t>());
    EXPECT_GE(unit.at("ts").get<double>() + rounding, doorbell.at("ts").get<double>());
  }
}

TEST_P(traces, show_that_an_idle_kernel_hears_of_a_large_batch_before_it_is_staged) {
  {
    driver rt{{.backend = GetParam(), .idle_timeout = std::chrono::seconds::max()}};
    rt.submit(driver::most_units).wait();  // which wakes the kernel
    rt.submit(driver::most_units).wait();
  }
  const json trace = read();
  std::vector<std::string> steps;
  for (const json& event : trace.at("traceEvents")) {
    if (event.at("name") == "bin" || event.at("name") == "doorbell") steps.push_back(event.at("name"));
  }
  // The driver's plan comes first.
  EXPECT_THAT(steps, ::testing::ElementsAre("bin", "bin", "doorbell", "doorbell", "bin", "doorbell"));
}

TEST_P(traces, of_a_second_runtime_get_a_file_of_their_own) {
  driver{settings()}.submit(3);
  driver{settings()}.submit(5);
  EXPECT_EQ(events(read(), "cat", "unit").size(), 3U);
  EXPECT_EQ(events(read("trace.2.json"), "cat", "unit").size(), 5U);
}

TEST_P(traces, that_cannot_be_written_are_refused_at_the_start) {
  trace_to("missing/trace.json");
  EXPECT_THAT([&] { driver{settings()}.park(); }, throws_with("WARPLOOM_TRACE", "missing/trace.json"));
}

}  // namespace
}  // namespace warploom::test
