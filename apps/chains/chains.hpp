// The job. A chain takes two tiles, such as two exposures of one patch, and estimates the gain between them.
// Its first stage fits a line. If the tiles are related, 84 middle units each refit a sample simulated from the fit's
// statistics (a parametric bootstrap), and the last stage turns their slopes into a standard error.
#pragma once

#include <cuda_runtime_api.h>

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace warploom::chains {

inline constexpr std::uint32_t tile_floats = 30 * 34;
inline constexpr std::uint32_t chain_floats = 2 * tile_floats;
inline constexpr std::uint32_t replicates = 84;

/// A chain whose tiles correlate less than this ends after its first stage.
inline constexpr float least_correlation = 0.25F;

struct chain_result {
  float correlation;
  float slope;
  float standard_error;  ///< 0 for a chain that ended early
};

/// What the first stage hands to the middle units: y = slope x + residual.
struct statistics {
  float correlation;
  float slope;
  float deviation_x;
  float deviation_residual;

  [[nodiscard]] __host__ __device__ bool related() const { return fabsf(correlation) >= least_correlation; }
  [[nodiscard]] __host__ __device__ chain_result early_result() const { return {correlation, slope, 0}; }
};

/// A run's arrays, in the memory of whichever back end runs it.
struct chain_arrays {
  const float* tiles;
  float* slopes;  ///< `replicates` for each chain
  chain_result* results;

  [[nodiscard]] __host__ __device__ float* slopes_of(std::uint32_t chain) const {
    return slopes + std::size_t{chain} * replicates;
  }
};

/// `chain_floats` values for each chain. A random `early_exit` of the chains get unrelated tiles.
std::vector<float> generate_tiles(std::uint32_t chains, double early_exit, std::uint64_t seed);

/// One chain in plain serial code and double precision.
chain_result reference_result(std::span<const float> tiles, std::uint32_t chain);

/// Whether two results differ by no more than single-precision rounding explains.
bool agree(const chain_result& one, const chain_result& other);

/// Throws std::runtime_error, naming the chain, unless `results` agrees with the reference. A bootstrap is slow in
/// serial code, so at most `most_bootstraps` are repeated; the first stage is checked for every chain.
void check_results(std::span<const float> tiles, std::span<const chain_result> results, std::uint32_t most_bootstraps);

}  // namespace warploom::chains
