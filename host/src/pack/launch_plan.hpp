// Which kernels a `launch` takes: the worker, or one or two that go by pieces.
#pragma once

#include "pack/packing.hpp"

namespace warploom::detail {

class launch_plan {
 public:
  /// `like` has the full geometry. Takes the scratch memory that `packed` needs.
  launch_plan(packed_batch& packed, const task_bytes& task, const grid& like, const shape_policy& shapes,
              const device_facts& facts, memory_cache& cache, bool deals);

  bool by_pieces() const { return kernels_[0].cut.pieces != 0; }
  u32 kernels() const { return kernels_[1].cut.pieces != 0 ? 2 : 1; }

  /// One of its kernels, on the grid of a channel to whose ring the batch has been written as `sequence`.
  stream_kernel kernel(u32 index, const grid& home, u32 sequence) const;

 private:
  struct piece_shape {
    deal cut{};
    u32 block_warps = 0;
    u32 arena_pages = 0;
    bool dense = false;
    u32 block_room = 0;  ///< see `piece_launch`
  };

  piece_shape shape_for_entries(bool may_be_dense) const;
  piece_shape shape_for_binning(u32 arena_pages, bool dense) const;
  u32 blocks_for_pieces(bool dense) const;
  u32 binning_run() const;
  std::size_t block_scratch_bytes() const;

  const packed_batch& packed_;
  const geometry& limits_;
  const shape_policy& shapes_;
  std::array<piece_shape, 2> kernels_{};
};

}  // namespace warploom::detail
