// A group's collectives, beside CUB's in a block of the same size.
#include <algorithm>
#include <numeric>

#include "bench/collectives/rounds.hpp"
#include "bench/contest.hpp"
#include "bench/suites.hpp"
#include "common/cuda_resources.hpp"

namespace warploom::bench {
namespace {

/// The last thread's last result, worked out serially.
std::uint32_t expected_result(const collective_work& work, std::uint32_t unit) {
  std::vector<int> values(work.warps * 32, static_cast<int>(unit % 16));
  for (std::uint32_t round = 0; round < collective_rounds; ++round) {
    for (int rank = 0; int& value : values) value = next_operand(value, rank++);
    if (work.kind == collective::exclusive_scan) {
      std::exclusive_scan(values.begin(), values.end(), values.begin(), 0);
    } else {
      std::inclusive_scan(values.begin(), values.end(), values.begin());
    }
    if (work.kind == collective::reduce) std::ranges::fill(values, int{values.back()});
  }
  return values.back();
}

class collective_job final : public summed_work {
 public:
  collective_job(collective kind, bool is_float, std::uint32_t warps)
      : sums_(all_warps / warps), work_{kind, is_float, warps, all_warps / warps, sums_.data()} {}

  [[nodiscard]] const collective_work& work() const { return work_; }

  void clear_sums() override { sums_.fill_bytes(0); }
  [[nodiscard]] bool has_run(std::uint32_t runs) override {
    std::vector<std::uint32_t> expected(work_.units);
    for (std::uint32_t unit = 0; unit < work_.units; ++unit) {
      expected[unit] = unit < 16 ? runs * expected_result(work_, unit) : expected[unit - 16];
    }
    return sums_.to_host() == expected;
  }

 private:
  static constexpr std::uint32_t all_warps = 1 << 18;

  app::device_array<std::uint32_t> sums_;
  collective_work work_;
};

void run_collective(session& bench, lazy<runtime_handle>& handle, const std::string& name, collective kind,
                    bool is_float, std::uint32_t warps) {
  std::optional<collective_job> job;
  const auto by_group = [&] {
    const variant submit{.launch = [&] { submit_collectives(*handle, job->work()).wait(); }};
    return time_warploom(bench, *job, mode::replay, submit, [&] { handle->park(); });
  };
  const auto by_cub = [&] {
    const app::cuda_stream stream;
    std::vector<variant> variants(cub_algorithms);
    for (int algorithm = 0; algorithm < cub_algorithms; ++algorithm) {
      variants[algorithm] = {.label = "algorithm " + std::to_string(algorithm), .launch = [&, algorithm] {
                               launch_with_cub(job->work(), algorithm, stream.get());
                               stream.synchronize();
                             }};
    }
    return time_rival(bench, *job, mode::replay, variants);
  };
  bench.run({"collectives/" + name + (is_float ? "/float/" : "/int/") + std::to_string(warps),
             {{warploom_method, by_group}, {"cub", by_cub}},
             [&] { job.emplace(kind, is_float, warps); }});
}

}  // namespace

void run_collectives(session& bench) {
  lazy<runtime_handle> handle(make_collective_runtime);
  for (const auto& [name, kind] : {std::pair{"reduce", collective::reduce},
                                   {"inclusive", collective::inclusive_scan},
                                   {"exclusive", collective::exclusive_scan}}) {
    for (const bool is_float : {false, true}) {
      for (std::uint32_t warps = 1; warps <= 32; warps *= 2) run_collective(bench, handle, name, kind, is_float, warps);
    }
  }
}

}  // namespace warploom::bench
