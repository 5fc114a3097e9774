// How a block joins a launch, asks for spawned work, and leaves. All scalar.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/layout/grid.hpp>

namespace warploom::detail {

/// Returns how many blocks of this launch came before this one.
WARPLOOM_FN u32 arrive(const grid& gpu) { return gpu.control->signals.polled[grid_signals::arrivals].add(1); }

WARPLOOM_FN void count_hungry_block(const grid& gpu, bool hungry) {
  gpu.control->signals.polled[grid_signals::hungry].add(hungry ? 1 : ~0U);
}

/// Whether the signal that this lane has read calls for a look: blocks are to stop, or the ready queue has items.
WARPLOOM_FN bool is_call(u32 signal) {
  const u32 lane = lane_index();
  return static_cast<i32>(signal) > 0 && (lane == grid_signals::stop || lane == grid_signals::available);
}

WARPLOOM_FN bool signal_calls(const grid& gpu) { return is_call(gpu.control->signals.polled[lane_index() % 4].load()); }

/// Each block ends the units that it has claimed and the pieces that are dealt, and leaves.
WARPLOOM_FN void stop_all_blocks(const grid& gpu) {
  release_fence<scope::device>();
  gpu.control->signals.polled[grid_signals::stop].store(1);  // publishes [stop]
}

/// Whether some block that has started has not yet left.
WARPLOOM_FN bool blocks_remain(const grid& gpu) {
  const grid_signals& signals = gpu.control->signals;
  return signals.departures.load() < signals.polled[grid_signals::arrivals].load();
}

/// The last block to call this leaves the signals ready for the next launch.
WARPLOOM_FN void depart(const grid& gpu) {
  grid_signals& signals = gpu.control->signals;
  if (signals.departures.add(1) + 1 != gpu.sizes.blocks) return;
  signals.departures.store(0);
  signals.polled[grid_signals::tickets].store(signals.polled[grid_signals::dealt].load());
  signals.polled[grid_signals::arrivals].store(0);
  signals.polled[grid_signals::stop].store(0);
}

}  // namespace warploom::detail
