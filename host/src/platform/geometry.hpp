// From a device, a kernel and the user's options to the grid's geometry and the sizes of its pools.
// All but the first are pure functions.
#pragma once

#include <warploom/host/shapes.hpp>

namespace warploom::detail {

/// With `WARPLOOM_SMALL_SMS`, cuts a device down to the limits of sm_86 and sm_89.
device_facts as_environment_asks(device_facts facts);

/// Everything in a `grid` but its memory. Throws if an option is out of range.
grid choose_geometry(const device_facts& facts, const kernel& code, const options& settings, const tuning& knobs);

runtime_info describe_runtime(const device_facts& facts, backend where, const grid& gpu, launch_shape dense);

}  // namespace warploom::detail
