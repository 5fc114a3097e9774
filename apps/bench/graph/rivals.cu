#include <algorithm>
#include <array>
#include <bit>
#include <cuda/atomic>
#include <memory>
#include <span>

#include "bench/graph/body.cuh"
#include "bench/graph/methods.hpp"
#include "common/cuda_resources.hpp"

namespace warploom::bench {
namespace {

extern __shared__ std::uint32_t stirred_words[];

template <std::uint32_t Threads>
struct sized_block {
  __device__ static std::uint32_t thread_rank() { return threadIdx.x; }
  __device__ static std::uint32_t num_threads() { return Threads; }
  __device__ static void sync() { __syncthreads(); }
};

/// The run's number is in device memory, so that a graph need not be updated.
template <std::uint32_t Threads>
__global__ void run_level(graph_arrays arrays, const row* rows, const std::uint32_t* run) {
  const sized_block<Threads> block;
  arrays.run = *run;
  stir_row(block, stirred_words, arrays, rows[blockIdx.x]);
}

__global__ void count_run(std::uint32_t* run) { ++*run; }

/// A flag holds the last run in which its unit has ended, plus one. So nothing is reset between runs.
template <std::uint32_t Threads>
__global__ void spin_on_flags(graph_arrays arrays, const row* rows, std::uint32_t* flags, std::uint32_t* cursor) {
  using flag = cuda::atomic_ref<std::uint32_t, cuda::thread_scope_device>;
  __shared__ std::uint32_t taken;
  const sized_block<Threads> block;
  if (threadIdx.x == 0) taken = atomicInc(cursor, gridDim.x - 1);
  block.sync();
  const row unit = rows[taken];
  const std::uint32_t end = arrays.before_starts[unit.id + 1];
  for (std::uint32_t at = arrays.before_starts[unit.id] + threadIdx.x; at < end; at += Threads) {
    const flag ended{flags[arrays.before[at]]};
    while (ended.load(cuda::memory_order_relaxed) != arrays.run + 1) continue;
    cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_device);
  }
  block.sync();
  stir_row(block, stirred_words, arrays, unit);
  if (threadIdx.x == 0) flag{flags[unit.id]}.store(arrays.run + 1, cuda::memory_order_release);
}

/// Of the kernels for 128, 256, 512 and 1,024 threads.
template <class Kernel>
Kernel kernel_for(std::uint32_t threads, std::array<Kernel, 4> kernels) {
  return kernels.at(std::countr_zero(threads / 128));
}

template <class Kernel>
std::size_t reserve_for_largest(Kernel kernel, std::span<const row> rows) {
  WARPLOOM_APP_CUDA(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         static_cast<int>(graph_unit_bytes(most_row_words))));
  return graph_unit_bytes(std::ranges::max(rows, {}, &row::words).words);
}

/// A rival's stream, and its device memory: the rows, and words that start at zero.
struct graph_rival {
  graph_rival(const row_graph& graph, std::size_t zeros) : rows(graph.rows), words(zeros) { words.fill_bytes(0); }

  app::cuda_stream stream;
  app::device_array<row> rows;
  app::device_array<std::uint32_t> words;
};

}  // namespace

graph_runner launch_levels(const row_graph& graph, graph_arrays arrays, std::uint32_t threads) {
  const auto own = std::make_shared<graph_rival>(graph, 1);
  const cudaStream_t stream = own->stream.get();
  const auto kernel = kernel_for(threads, std::array{run_level<128>, run_level<256>, run_level<512>, run_level<1024>});
  const auto levels = std::make_shared<app::cuda_graph>(stream, [&] {
    for (std::size_t level = 0; level + 1 < graph.level_starts.size(); ++level) {
      const std::uint32_t first = graph.level_starts[level];
      const std::uint32_t units = graph.level_starts[level + 1] - first;
      const std::size_t bytes = reserve_for_largest(kernel, std::span(graph.rows).subspan(first, units));
      kernel<<<units, threads, bytes, stream>>>(arrays, own->rows.data() + first, own->words.data());
    }
    count_run<<<1, 1, 0, stream>>>(own->words.data());
  });
  return [own, levels, expected = std::uint32_t{0}](std::uint32_t run) mutable {
    if (run != expected) {
      WARPLOOM_APP_CUDA(cudaMemcpyAsync(own->words.data(), &run, sizeof run, cudaMemcpyDefault, own->stream.get()));
    }
    expected = run + 1;
    levels->launch(own->stream.get());
    own->stream.synchronize();
  };
}

graph_runner launch_spinning(const row_graph& graph, graph_arrays arrays, std::uint32_t threads) {
  const auto units = static_cast<std::uint32_t>(graph.rows.size());
  const auto own = std::make_shared<graph_rival>(graph, units + 1);
  const auto kernel =
      kernel_for(threads, std::array{spin_on_flags<128>, spin_on_flags<256>, spin_on_flags<512>, spin_on_flags<1024>});
  return [=, bytes = reserve_for_largest(kernel, graph.rows)](std::uint32_t run) mutable {
    arrays.run = run;
    std::uint32_t* const flags = own->words.data();
    kernel<<<units, threads, bytes, own->stream.get()>>>(arrays, own->rows.data(), flags, flags + units);
    WARPLOOM_APP_CUDA(cudaGetLastError());
    own->stream.synchronize();
  };
}

}  // namespace warploom::bench
