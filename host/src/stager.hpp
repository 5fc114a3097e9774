// Copying a large batch to mapped memory, for the device to pull and bin.
#pragma once

#include <exception>

#include <warploom/device/staging.hpp>

#include "packing.hpp"

namespace warploom::detail {

/// The device can pull a batch while this is still copying it. Until it has finished, nothing may wait for the device.
class stager {
 public:
  /// Takes the staging memory for `packed`.
  stager(packed_batch& packed, memory_cache& cache, const sizing& sizes, const host_units& units, u32 unit_size);
  /// Abandons a batch that is not finished.
  ~stager();
  stager(const stager&) = delete;
  stager& operator=(const stager&) = delete;

  /// Measures and copies the units, unless that is done. If one is refused, it tells the device to run none.
  void finish() noexcept;

  /// Throws what `finish` met.
  void check() const;

  /// What the batch's record is to say, at this point.
  const ready_units& units() const { return described_; }

 private:
  bool finished() const { return (described_.flags & batch_flag::unfinished) == 0; }
  survey copy_all();

  const sizing& sizes_;
  const host_units& source_;
  u32 unit_size_;
  staging_area<std::byte> area_;
  ready_units described_;
  std::exception_ptr problem_;
};

}  // namespace warploom::detail
