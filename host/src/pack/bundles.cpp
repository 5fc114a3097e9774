#include "pack/bundles.hpp"

#include "support/text.hpp"

namespace warploom::detail {
namespace {

/// Returns the header of the copy. `reserve(bytes)` gives its memory, and `copy` is as `memcpy`.
template <class Reserve, class Copy>
bundle_header copy_arrays(const listed_bundles& from, Reserve reserve, Copy copy) {
  bundle_header moved = from.header;
  const std::size_t unit_bytes = moved.units != nullptr ? std::size_t{moved.count} * from.unit_size : 0;
  const std::size_t size_bytes = moved.bytes != nullptr ? moved.count * sizeof(u32) : 0;
  if (unit_bytes + size_bytes == 0) return moved;
  const std::size_t sizes_at = align_up(unit_bytes, sizeof(u32));
  std::byte* const memory = reserve(sizes_at + size_bytes);
  if (unit_bytes != 0) {
    copy(memory, moved.units, unit_bytes);
    moved.units = memory;
  }
  if (size_bytes != 0) {
    copy(memory + sizes_at, moved.bytes, size_bytes);
    moved.bytes = reinterpret_cast<const u32*>(memory + sizes_at);
  }
  return moved;
}

}  // namespace

void stage_bundles(packed_batch& packed, memory_cache& cache, const host_units& units) {
  if (units.bundles == nullptr) return;
  const auto reserve = [&](std::size_t bytes) {
    packed.narrow_units = cache.take(memory_kind::mapped, bytes);
    return packed.narrow_units.data();
  };
  const auto copy = [](std::byte* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); };
  packed.describe(copy_arrays(*units.bundles, reserve, copy));
}

void upload_bundles(plan_state& plan, const host_units& units) {
  if (units.bundles == nullptr) return;
  engine& owner = plan.memory.owner();
  const auto reserve = [&](std::size_t bytes) {
    return plan.narrow_units.emplace(owner.shared_from_this(), bytes).data();
  };
  const auto copy = [&](std::byte* to, const void* from, std::size_t bytes) { owner.fill(to, from, bytes); };
  plan.units.bundles = copy_arrays(*units.bundles, reserve, copy);
}

void refuse_narrow_unit(const bundle_header& bundles, std::size_t unit, const demand& asked) {
  const std::size_t bytes = asked.shared_bytes;
  if (bytes == any_number<std::size_t>::out_of_range) {
    throw error{text("unit ", unit, " needs a negative or absurd number of bytes")};
  }
  if (bytes > bundles.largest_bytes) {
    throw error{
        text("unit ", unit, " needs ", bytes, " bytes of shared memory, and the limit is ", bundles.largest_bytes)};
  }
  throw error{text("unit ", unit, " needs ", unsigned{asked.warps}, " warps, but a task with threads has part of one")};
}

}  // namespace warploom::detail
