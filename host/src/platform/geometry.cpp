#include "platform/geometry.hpp"

#include <bit>

#include <warploom/device/layout/block_map.hpp>
#include <warploom/host/error.hpp>
#include <warploom/host/parking.hpp>

#include "support/environment.hpp"
#include "support/text.hpp"

namespace warploom::detail {
namespace {

u32 choose_blocks(const device_facts& facts, const options& settings) {
  if (settings.spare_sms >= facts.sm_count) {
    throw error{text("spare_sms is ", settings.spare_sms, ", and the device has only ", facts.sm_count, " SMs")};
  }
  // A kernel that comes after a batch gets no SM until the grid parks. If that may be long, keep one open for it.
  const bool lingers = settings.backend == backend::cuda && settings.idle_timeout > lease && facts.sm_count > 1;
  return facts.sm_count - larger(settings.spare_sms, lingers ? 1U : 0U);
}

/// Room for the guards is always kept, so that checked mode has the same limit.
u32 choose_max_shared_bytes(const device_facts& facts, const options& settings) {
  const u32 pages = smaller((facts.shared_bytes - arena_offset) / page_bytes, most_arena_pages - 1);
  const u32 most = pages * page_bytes - 2 * guard_bytes;
  if (settings.arena_bytes > most) {
    throw error{text("arena_bytes is ", settings.arena_bytes, ", and this device allows at most ", most)};
  }
  return settings.arena_bytes != 0 ? static_cast<u32>(settings.arena_bytes) : most;
}

void size_spill_pool(const options& settings, pools& pool) {
  constexpr std::size_t least = std::size_t{1} << 20;
  constexpr std::size_t most = std::size_t{1} << 30;
  if (settings.spill_bytes < least || settings.spill_bytes > most) {
    throw error{text("spill_bytes is ", settings.spill_bytes, ", and must be from ", least, " to ", most)};
  }
  pool.max_spill_bytes = static_cast<u32>(settings.spill_bytes);
  pool.spill_chunk_bytes =
      static_cast<u32>(align_up(divide_up(pool.max_spill_bytes + 2 * guard_bytes, spill_chunk_count), 256));
}

void size_node_pool(const options& settings, const kernel& code, pools& pool) {
  constexpr std::size_t most = std::size_t{1} << 27;
  if (settings.spawn_capacity == 0 || settings.spawn_capacity > most) {
    throw error{text("spawn_capacity is ", settings.spawn_capacity, ", and must be from 1 to ", most)};
  }
  pool.node_words = std::bit_ceil(divide_up(static_cast<u32>(settings.spawn_capacity), 32U));
  pool.node_task_bytes = static_cast<u32>(align_up(code.task_bytes, 16));
  pool.node_bytes = static_cast<u32>(align_up(sizeof(node) + 2 * pool.node_task_bytes + code.unit_bytes, 32));
}

}  // namespace

device_facts as_environment_asks(device_facts facts) {
  if (!switched_on("WARPLOOM_SMALL_SMS")) return facts;
  facts.shared_bytes = smaller(facts.shared_bytes, 99U << 10);
  facts.sm_shared_bytes = smaller(facts.sm_shared_bytes, 100U << 10);
  facts.sm_warps = smaller(facts.sm_warps, 48U);
  return facts;
}

grid choose_geometry(const device_facts& facts, const kernel& code, const options& settings, const tuning& knobs) {
  grid gpu{};
  const u32 max_shared_bytes = choose_max_shared_bytes(facts, settings);
  gpu.sizes = {.blocks = knobs.blocks != 0 ? knobs.blocks : choose_blocks(facts, settings),
               .block_warps = code.block_warps,
               .max_warps = code.max_warps,
               .arena_pages = divide_up(max_shared_bytes + 2 * guard_bytes, page_bytes),
               .max_shared_bytes = max_shared_bytes,
               .guard = settings.checked ? guard_bytes : 0,
               .pinned = settings.arena_bytes != 0 ? 1U : 0U,
               .always_places = knobs.always_place || settings.checked ? 1U : 0U};
  gpu.limits = gpu.sizes;
  gpu.slice_ns = facts.slice_ns;
  gpu.idle_ns = settings.idle_timeout == std::chrono::nanoseconds::max() ? forever : settings.idle_timeout.count();
  if (facts.launches_block) gpu.idle_ns = 0;
  if (code.spills) size_spill_pool(settings, gpu.pool);
  if (code.spawns) size_node_pool(settings, code, gpu.pool);

  // Each warp can add a whole stack after it has seen room, and the relay a batch for each slot.
  const u32 slack = most_ring_slots + (code.spawns ? gpu.sizes.resident_warps() * stack_depth : 0);
  const u32 cells = std::bit_ceil(gpu.pool.node_words * 32 + slack);
  gpu.ready_mask = cells - 1;
  gpu.ready_limit = cells - slack;
  return gpu;
}

runtime_info describe_runtime(const device_facts& facts, backend where, const grid& gpu, launch_shape dense) {
  return {.backend = where,
          .device_name = facts.name,
          .sm_count = facts.sm_count,
          .blocks = gpu.sizes.blocks,
          .max_warps = gpu.sizes.max_warps,
          .resident_warps = gpu.sizes.resident_warps(),
          .max_shared_bytes = gpu.sizes.max_shared_bytes,
          .max_spill_bytes = gpu.pool.max_spill_bytes,
          .registers = facts.registers,
          .local_bytes = facts.local_bytes,
          .dense_warps = dense.dense ? 2 * gpu.sizes.resident_warps() : 0,
          .dense_bytes = dense.arena_pages / gpu.sizes.block_warps * page_bytes};
}

}  // namespace warploom::detail
