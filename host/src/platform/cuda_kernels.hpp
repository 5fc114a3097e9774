// A runtime's kernels, loaded and ready to launch.
//
// All but the worker for graphs are loaded at once, since a first launch would wait for the resident kernel to park.
// They are launched through the driver, which spares each launch the CUDA runtime's search for its function.
#pragma once

#include <warploom/device/layout/block_map.hpp>

#include "platform/cuda_calls.hpp"

namespace warploom::detail {

/// A launch needs the context to be current.
class cuda_kernels {
 public:
  cuda_kernels(const cuda_context& context, const kernel& code, std::size_t shared_bytes)
      : shared_bytes_{shared_bytes} {
    const call_scope scope{context};
    worker_attributes_ = attributes_of(code.on_gpu);
    if (worker_attributes_.sharedSizeBytes != 0) {
      throw error{text("a task declares ", worker_attributes_.sharedSizeBytes,
                       " bytes of static __shared__ memory, which all units of an SM would share; use group::shared")};
    }
    if (worker_attributes_.numRegs < least_registers) {
      throw error{"this compiler has left nothing of a worker with block code; define WARPLOOM_BLOCK_CODE_IN_CALLS"};
    }
    workers_ = load({code.on_gpu, code.dense_on_gpu});
    for (const piece_kernel& each : code.by_pieces)
      piece_workers_.push_back({load(each.on_gpu[0]), load(each.on_gpu[1])});
    for (const void* gauge : code.gauges)
      light_.push_back(gauge != nullptr && attributes_of(gauge).localSizeBytes <= loop_state_bytes);
  }

  void add(const graph_kernel& code) { graph_worker_ = load({code.on_gpu, nullptr})[0]; }

  const cudaFuncAttributes& worker_attributes() const { return worker_attributes_; }
  const std::vector<bool>& light() const { return light_; }  ///< see `device_facts`

  void launch_worker(const grid& gpu, CUstream stream) const {
    // Left to itself, the driver would make room for as many blocks as the registers allow.
    CUlaunchAttribute carve_out{.id = CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT};
    carve_out.value.sharedMemCarveout = gpu.carve_out;
    launch(gpu.graphs != 0 ? graph_worker_ : workers_[gpu.dense], gpu, nullptr, carve_out, stream);
  }

  void launch(const stream_kernel& kernel, CUstream stream) const {
    if (!kernel.by_pieces) return launch_worker(kernel, stream);
    // From sm_90 on it waits by itself for the kernel before it, which saves a microsecond.
    CUlaunchAttribute early{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
    early.value.programmaticStreamSerializationAllowed = 1;
    if (worker_attributes_.ptxVersion < 90) early.id = CU_LAUNCH_ATTRIBUTE_IGNORE;
    const pair& choices = piece_workers_[kernel.header.type][kernel.dense];
    launch(choices[binned_on_device(kernel.header.form) ? 1 : 0], kernel, kernel.task, early, stream);
  }

 private:
  using pair = std::array<CUfunction, 2>;

  /// What a loop of units holds across a body. To spill that costs a few loads a unit, and far less than half the
  /// warps.
  static constexpr std::size_t loop_state_bytes = 16;

  /// Any worker has more. See `is_inlined_in_worker`.
  static constexpr int least_registers = 16;

  static cudaFuncAttributes attributes_of(const void* symbol) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, symbol), "loading the worker kernel");
    return attributes;
  }

  pair load(std::array<const void*, 2> symbols) const {
    pair loaded{};
    for (std::size_t at = 0; at < symbols.size() && symbols[at] != nullptr; ++at) {
      attributes_of(symbols[at]);
      check(cudaFuncSetAttribute(symbols[at], cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(shared_bytes_)),
            "reserving shared memory");
      check(cudaGetFuncBySymbol(&loaded[at], symbols[at]), "loading the worker kernel");
    }
    return loaded;
  }

  /// The function's first parameter is `gpu`, or a class that starts with it.
  void launch(CUfunction function, const grid& gpu, const std::byte* task, CUlaunchAttribute attribute,
              CUstream stream) const {
    void* arguments[] = {const_cast<grid*>(&gpu), const_cast<std::byte*>(task)};  // which the driver only reads
    const CUlaunchConfig config{.gridDimX = 1,                                    // see `runs_in_worker`
                                .gridDimY = gpu.sizes.blocks,
                                .gridDimZ = 1,
                                .blockDimX = gpu.sizes.block_warps * warp_size,
                                .blockDimY = 1,
                                .blockDimZ = 1,
                                .sharedMemBytes = arena_offset + gpu.sizes.arena_pages * page_bytes,
                                .hStream = stream,
                                .attrs = &attribute,
                                .numAttrs = 1};
    check_driver(launch_kernel_(&config, function, arguments, nullptr), "launching the worker kernel");
  }

  std::size_t shared_bytes_;
  CUresult (*launch_kernel_)(const CUlaunchConfig*, CUfunction, void**,
                             void**) = look_up<decltype(launch_kernel_)>("cuLaunchKernelEx");
  cudaFuncAttributes worker_attributes_{};
  pair workers_{};                                  ///< the second is dense
  std::vector<std::array<pair, 2>> piece_workers_;  ///< as `piece_kernel::on_gpu`
  CUfunction graph_worker_ = nullptr;
  std::vector<bool> light_;
};

}  // namespace warploom::detail
