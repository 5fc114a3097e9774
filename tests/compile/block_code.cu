// A task and a kernel that share a body, which each macro spoils in one way. block_code_test.py lists what each must
// give.
#if defined(CUB_FIRST)
#include <cub/block/block_reduce.cuh>
#endif

#if !defined(PLAIN) && !defined(FORGOTTEN)
#include <warploom/block.cuh>
#endif

#include <warploom/tile.cuh>
#include <warploom/warploom.cuh>

#ifdef CALLED
#define INLINING __noinline__
#else
#define INLINING __forceinline__
#endif

__device__ INLINING void reverse(float* values, float* row) {
  row[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];
}

__global__ void kernel(float* values) {
  extern __shared__ float row[];
  reverse(values + blockIdx.x * blockDim.x, row);
}

struct task {
  using unit = unsigned;
  static constexpr unsigned max_warps = 4;
#if defined(NARROW)
  static constexpr unsigned threads = 8;
#endif
  float* values;

  __host__ __device__ warploom::demand needs(unit) const { return {.shared_bytes = 512, .warps = 4}; }

  __device__ void operator()(warploom::group& g, [[maybe_unused]] unit index) const {
#if defined(PLAIN)
    values[index * 8 + warploom::tile_of<8>(g).thread_rank()] =
        g.reduce(values[g.warp().thread_rank()], cuda::std::plus<>{});
#elif defined(LEFTOVERS)
    extern __shared__ float row[];
    const auto wide = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
    reverse(values + gridDim.x + wide.shfl(g.thread_rank(), 0), row);
#else
    reverse(values + index * 128, g.shared<float>(128).data());
#endif
  }
};

void instantiate_the_worker() { warploom::runtime<task>{}.park(); }
