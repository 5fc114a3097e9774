// A unit's threads as tiles of cooperative groups, for code that wants that very type.
#pragma once

#include <cooperative_groups.h>

#include <warploom/device/task/group.cuh>

namespace warploom {
namespace detail {

/// A tile within a warp needs nothing of its block but its own number, which only a derived class can set.
template <unsigned Size>
struct numbered_tile : cooperative_groups::thread_block_tile<Size> {
  __device__ __forceinline__ numbered_tile(unsigned rank, unsigned count)
      : cooperative_groups::thread_block_tile<Size>{
            cooperative_groups::tiled_partition<Size>(cooperative_groups::this_thread_block())} {
    this->_data.coalesced.metaGroupRank = rank;
    this->_data.coalesced.metaGroupSize = count;
  }
};

}  // namespace detail

/// The calling thread's tile of `Size` neighbours. Its `meta_group_rank()` and `meta_group_size()` count within the
/// unit. GPU only. One that is wider than a narrow unit stops the kernel.
template <unsigned Size>
__device__ __forceinline__ cooperative_groups::thread_block_tile<Size> tile_of(const group& g) {
  static_assert(Size <= detail::warp_size, "warploom: a tile has at most 32 threads; for more, use the group itself");
  if (g.size() < Size) static_cast<void>(g.warp());  // which a narrow unit is refused
  return detail::numbered_tile<Size>{g.thread_rank() / Size, g.size() / Size};
}

}  // namespace warploom
