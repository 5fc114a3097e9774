// The same chains as plain CUDA runs them. Each function enqueues its work and returns.
#pragma once

#include <span>

#include "chains/chains.hpp"
#include "common/cuda_resources.hpp"

namespace warploom::chains {

/// Device memory with room for every chain to go on.
struct survivor_list {
  std::uint32_t* count;
  std::uint32_t* chains;
  statistics* fits;
};

struct rival_job {
  chain_arrays arrays;
  std::uint32_t chains;
  survivor_list survivors;
};

/// Three launches for each chain, with the chains dealt out to the streams.
void launch_per_chain(const rival_job& job, std::span<const app::cuda_stream> streams);

/// One launch, with a block of `warps` warps for each chain. `unrolled` picks the middle stage's longer code.
void launch_fused(const rival_job& job, std::uint32_t warps, bool unrolled, cudaStream_t stream);

/// One launch for each stage.
void launch_batched(const rival_job& job, std::uint32_t middle_blocks, bool unrolled, cudaStream_t stream);

/// One launch of first stages, which launch the others by dynamic parallelism. The last stage is a tail launch of
/// the middle grid, or follows that grid in its parent's stream. A launch that fails sets `*failure`.
void launch_from_device(const rival_job& job, bool tail_launch, cudaError_t* failure, cudaStream_t stream);

}  // namespace warploom::chains
