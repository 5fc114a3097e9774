#include "stream/chunking.hpp"

#include <cmath>
#include <stdexcept>
#include <string>

namespace warploom::stream {
namespace {

constexpr std::uint64_t tile_bytes = tile_floats * sizeof(float);

/// One chunk on its way up, one being computed, one on its way down, and one queued so that the bus never waits.
constexpr std::uint64_t least_slots = 4;
constexpr std::uint64_t most_slots = 8;

/// Starting a copy takes about as long as moving this many tiles.
constexpr double tiles_per_start = 32;

}  // namespace

chunking choose_chunking(std::uint64_t elements, std::uint64_t device_bytes) {
  const std::uint64_t device_tiles = device_bytes / tile_bytes;
  if (device_tiles < least_slots) {
    throw std::invalid_argument("streaming needs at least " + std::to_string(least_slots * tile_bytes) +
                                " bytes of device memory, not " + std::to_string(device_bytes));
  }
  // Every chunk pays for a start, and the first and the last travel alone. The square root balances the two losses.
  const double best_tiles = std::ceil(std::sqrt(static_cast<double>(elements) / tile_floats * tiles_per_start));
  const std::uint64_t most_tiles = std::min<std::uint64_t>(device_tiles / least_slots, 1 << 20);
  const std::uint64_t tiles = std::clamp<std::uint64_t>(static_cast<std::uint64_t>(best_tiles), 1, most_tiles);
  return {.elements = elements,
          .chunk_floats = static_cast<std::uint32_t>(tiles * tile_floats),
          .slots = static_cast<std::uint32_t>(std::min(device_tiles / tiles, most_slots))};
}

}  // namespace warploom::stream
