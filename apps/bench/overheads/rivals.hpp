// Empty units as plain CUDA runs them: a block of one warp each. A runner owns what it needs, apart from the stream.
#pragma once

#include <cuda_runtime_api.h>

#include "bench/overheads/tally.hpp"

namespace warploom::bench {

/// One launch of `units` blocks, and a wait for the stream.
runner launch_and_sync(tally body, std::uint32_t units, cudaStream_t stream);

/// The same launch, whose last block sets a flag in mapped memory while the host spins on it.
runner launch_and_flag(tally body, std::uint32_t units, cudaStream_t stream);

/// `launches` launches of one block, back to back.
runner launch_series(tally body, std::uint32_t launches, cudaStream_t stream);

/// A graph of `launches` launches in a row, of `units` blocks each, built beforehand.
runner replay_graph(tally body, std::uint32_t launches, std::uint32_t units, cudaStream_t stream);

/// A graph of `launches` one-block launches in a row, which every run builds anew.
runner build_and_run_graph(tally body, std::uint32_t launches, cudaStream_t stream);

/// One resident thread that echoes a word of mapped memory, with no fence: the floor for any round trip.
/// It stays resident until the runner is destroyed, or has not been called for a second.
runner ping_pong(tally body);

}  // namespace warploom::bench
