#include "contest.hpp"

#include <algorithm>
#include <bit>
#include <iostream>
#include <limits>

#include "common/cuda_resources.hpp"
#include "common/timing.hpp"

namespace ports {
namespace {

namespace app = warploom::app;

/// A launch for each bin of rows, side by side in a graph, as an expert would write them.
class binned_launches {
 public:
  /// With `split`, a bin holds the rows whose lengths round up to one power of two. Otherwise one holds all.
  binned_launches(const contest& entry, bool split) : entry_(entry) {
    const auto bin_of = [&](const row& each) { return split ? std::bit_ceil(each.count) : 0; };
    std::vector<row> rows = entry.rows;
    std::ranges::stable_sort(rows, std::greater{}, [&](const row& each) { return std::pair{bin_of(each), each.work}; });
    rows_ = app::device_array<row>(rows);
    for (auto first = rows.begin(); first != rows.end();) {
      const auto end = std::find_if(first, rows.end(), [&](const row& each) { return bin_of(each) != bin_of(*first); });
      const std::span on_device(rows_.data() + (first - rows.begin()), end - first);
      bins_.push_back({on_device, std::ranges::max(std::span(first, end), {}, &row::count).count, 128});
      first = end;
    }
    branches_.resize(bins_.size());
    // The bins share the GPU, so each one's block size is chosen by the time of them all.
    for (int pass = 0; pass < 2; ++pass) {
      for (launch_request& bin : bins_) choose_threads(bin);
    }
  }

  [[nodiscard]] replay runner() const {
    if (bins_.size() == 1) {
      return [this] {
        launch(0, stream_);
        stream_.synchronize();
      };
    }
    return [this, graph = std::make_shared<app::cuda_graph>(stream_.get(), [this] { launch_side_by_side(); })] {
      graph->launch(stream_.get());
      stream_.synchronize();
    };
  }

 private:
  void launch(std::size_t index, const app::cuda_stream& stream) const {
    launch_request request = bins_[index];
    request.stream = stream.get();
    entry_.launch(request);
    WARPLOOM_APP_CUDA(cudaGetLastError());
  }

  void launch_side_by_side() const {
    const app::cuda_event fork;
    const app::cuda_event join;
    fork.record(stream_.get());
    for (std::size_t index = 0; index < bins_.size(); ++index) {
      fork.hold(branches_[index].get());
      launch(index, branches_[index]);
      join.record(branches_[index].get());
      join.hold(stream_.get());
    }
  }

  void choose_threads(launch_request& bin) {
    std::pair best{std::numeric_limits<double>::infinity(), 0U};
    for (bin.threads = 32; bin.threads <= entry_.most_threads; bin.threads *= 2) {
      best = std::min(best, {app::measure(runner(), {.most_runs = 15}).median_us, bin.threads});
    }
    bin.threads = best.second;
  }

  const contest& entry_;
  app::device_array<row> rows_;
  std::vector<launch_request> bins_;
  app::cuda_stream stream_;
  std::vector<app::cuda_stream> branches_;
};

}  // namespace

void hold(const contest& entry) {
  app::comparison table(entry.title);
  const auto add = [&](const std::string& method, const replay& run) {
    entry.clear();
    table.time(method, {run, entry.is_right});
  };
  add("Warploom", entry.plan(entry.rows));
  add("Binned launches", binned_launches(entry, /*split=*/true).runner());
  add("Max-size launch", binned_launches(entry, /*split=*/false).runner());
  table.report(std::cout);
}

int most_shared_bytes() { return app::device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

int skip_without_gpu() {
  std::cout << "skipped: the ports need a GPU\n";
  return 77;
}

}  // namespace ports
