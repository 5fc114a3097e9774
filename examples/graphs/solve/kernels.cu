#include <cooperative_groups.h>

#include <algorithm>
#include <cuda/atomic>
#include <memory>

#include "common/cuda_resources.hpp"
#include "solve/row.cuh"
#include "solve/solvers.hpp"

namespace solve {
namespace {

namespace app = warploom::app;
namespace cg = cooperative_groups;

constexpr unsigned block_warps = 8;

__global__ void solve_level(system_arrays arrays, const matrix_row* rows, unsigned count) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const unsigned at = blockIdx.x * block_warps + warp.meta_group_rank();
  if (at < count) solve_row(warp, arrays, rows[at], no_wait{});
}

/// A row's flag holds the last `run` in which it was solved. Blocks number themselves as they start, so none waits for
/// one that has not.
__global__ void solve_spinning(system_arrays arrays, const matrix_row* rows, unsigned count, unsigned* flags,
                               unsigned run) {
  using flag = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;
  __shared__ unsigned block;
  if (threadIdx.x == 0) block = atomicInc(flags + count, gridDim.x - 1);
  __syncthreads();
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const unsigned at = block * block_warps + warp.meta_group_rank();
  if (at >= count) return;
  const matrix_row row = rows[at];
  solve_row(warp, arrays, row, [&](std::int32_t column) {
    while (flag{flags[column]}.load(cuda::memory_order_acquire) != run) continue;
  });
  if (warp.thread_rank() == 0) flag{flags[row.index]}.store(run, cuda::memory_order_release);
}

/// The rows in the order of their levels, on the device.
struct levelled_rows {
  explicit levelled_rows(const warploom::io::csr_matrix& lower) {
    std::vector<matrix_row> listed = list_rows(lower);
    std::vector<unsigned> levels(listed.size());
    for (const matrix_row row : listed) {
      unsigned& level = levels[row.index];
      for (std::int32_t at = row.first; at < row.diagonal; ++at) {
        level = std::max(level, levels[lower.column_indices[at]] + 1);
      }
      if (level == sizes.size()) sizes.push_back(0);
      ++sizes[level];
    }
    std::ranges::stable_sort(listed, {}, [&](matrix_row row) { return levels[row.index]; });
    rows = app::device_array(listed);
  }

  std::vector<unsigned> sizes;
  app::device_array<matrix_row> rows;
  app::cuda_stream stream;
};

unsigned blocks_for(unsigned rows) { return (rows + block_warps - 1) / block_warps; }

}  // namespace

solver solve_by_levels(const warploom::io::csr_matrix& lower, system_arrays arrays) {
  const auto own = std::make_shared<levelled_rows>(lower);
  const auto graph = std::make_shared<app::cuda_graph>(own->stream.get(), [&] {
    const matrix_row* rows = own->rows.data();
    for (const unsigned size : own->sizes) {
      solve_level<<<blocks_for(size), block_warps * 32, 0, own->stream.get()>>>(arrays, rows, size);
      rows += size;
    }
  });
  return [own, graph] {
    graph->launch(own->stream.get());
    own->stream.synchronize();
  };
}

solver solve_by_spinning(const warploom::io::csr_matrix& lower, system_arrays arrays) {
  const auto own = std::make_shared<levelled_rows>(lower);
  const auto count = static_cast<unsigned>(lower.rows);
  const auto flags = std::make_shared<app::device_array<unsigned>>(count + 1);
  flags->fill_bytes(0);
  return [=, run = 0U]() mutable {
    solve_spinning<<<blocks_for(count), block_warps * 32, 0, own->stream.get()>>>(arrays, own->rows.data(), count,
                                                                                  flags->data(), ++run);
    WARPLOOM_APP_CUDA(cudaGetLastError());
    own->stream.synchronize();
  };
}

}  // namespace solve
