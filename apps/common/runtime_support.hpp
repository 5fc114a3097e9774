// The steps that every app takes around its runtime. An app that includes this links warploom::warploom.
#pragma once

#include <warploom/warploom.hpp>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "common/progress_bar.hpp"
#include "common/runtime_owner.hpp"
#include "common/timing.hpp"

namespace warploom::app {

/// The back end that --backend names; without it, the GPU if there is one, else the CPU.
/// Refuses --compare on the CPU, since the rivals are CUDA kernels.
inline backend choose_backend(const common_options& common) {
  const bool on_gpu = common.backend == backend_choice::automatic ? gpu_available() || !cpu_available()
                                                                  : common.backend == backend_choice::cuda;
  if (common.compare && !on_gpu) {
    if (common.backend == backend_choice::cpu) throw usage_error("--compare needs the cuda back end");
    throw std::runtime_error("--compare needs a GPU, and none was found");
  }
  return on_gpu ? backend::cuda : backend::cpu;
}

/// Says on standard error where the work runs. Pass `rt.info()`.
inline void announce_backend(const runtime_info& info) {
  std::cerr << (info.backend == backend::cuda ? "Running on the GPU: " + info.device_name + "\n"
                                              : std::string("Running on the CPU back end\n"));
}

/// For a batch whose buffers were complete when `make_buffer` returned, so that it has no stream work to wait for.
inline submit_options at_once() { return {.wait_for_stream = false}; }

/// One batch of a job, and the most units that it may have.
struct step {
  batch work;
  std::uint64_t units = 0;
};

/// Waits for each step in turn, with one progress bar on a terminal if that takes long.
inline void wait_with_progress(std::string label, const std::vector<step>& steps) {
  std::uint64_t total = 0;
  for (const step& each : steps) total += each.units;
  progress_bar bar(std::move(label), total);
  std::uint64_t done = 0;
  for (const auto& [work, units] : steps) {
    while (!work.wait_for(std::chrono::milliseconds(100))) bar.update(done + work.progress());
    done += units;
    bar.update(done);
  }
}

/// Starts the table of --compare with Warploom's row, and parks to leave the GPU to the rivals.
inline comparison start_comparison(std::string title, runtime_owner& owner, const contestant& work,
                                   const timing_options& options = {}) {
  comparison table(std::move(title));
  table.time("warploom", work, options);
  owner.park();
  return table;
}

}  // namespace warploom::app
