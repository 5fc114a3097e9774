#pragma once

#include <algorithm>
#include <cstdint>

namespace warploom::stream {

inline constexpr std::uint32_t tile_floats = 1024;

/// How an array is cut into chunks, which take turns in a few slots of device memory.
struct chunking {
  std::uint64_t elements;
  std::uint32_t chunk_floats;  ///< whole tiles
  std::uint32_t slots;

  [[nodiscard]] std::uint64_t chunks() const { return (elements + chunk_floats - 1) / chunk_floats; }
  [[nodiscard]] std::uint64_t device_floats() const { return std::uint64_t{slots} * chunk_floats; }

  [[nodiscard]] std::uint64_t host_offset(std::uint64_t chunk) const { return chunk * chunk_floats; }
  [[nodiscard]] std::uint64_t device_offset(std::uint64_t chunk) const { return chunk % slots * chunk_floats; }
  /// Only the last chunk can be short.
  [[nodiscard]] std::uint32_t floats_in(std::uint64_t chunk) const {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(chunk_floats, elements - host_offset(chunk)));
  }
  /// A partial tile counts: its slot has room for all of it, and the surplus is never downloaded.
  [[nodiscard]] std::uint32_t tiles_in(std::uint64_t chunk) const {
    return (floats_in(chunk) + tile_floats - 1) / tile_floats;
  }
};

/// The chunking that streams fastest within `device_bytes`. Throws std::invalid_argument if that is too little.
chunking choose_chunking(std::uint64_t elements, std::uint64_t device_bytes);

}  // namespace warploom::stream
