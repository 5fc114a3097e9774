// Runs a task's units in each way that the runtime has.
#pragma once

#include <warploom/warploom.cuh>

#include "support/fixture.hpp"

namespace warploom::test {

/// Hashes a number, so that neighbouring units differ in everything.
__host__ __device__ inline u32 scramble(u32 number) {
  number = (number ^ number >> 16) * 0x7feb352dU;
  number = (number ^ number >> 15) * 0x846ca68bU;
  return number ^ number >> 16;
}

/// What a task's units have found.
struct findings {
  u32 units;
  u32 wrong;  ///< threads that saw something wrong

  __host__ __device__ void note(const group& g, bool is_right) {
    if (g.thread_rank() == 0) atomic_add(&units, 1);
    if (!is_right) atomic_add(&wrong, 1);
  }
};

/// Units of one width go direct, and those of several are placed.
struct widths {
  u32 least;
  u32 most = least;

  __host__ __device__ u32 of(u32 unit) const { return least + scramble(unit) % (most - least + 1); }
};

/// Runs the units 0 to `count` - 1 of `task`, whose member `found` it sets: as a long batch, a short one and a chain of
/// single ones, binned by the device, and launched. All must find nothing wrong.
template <class Runtime, class Task>
void expect_nothing_wrong(Runtime& rt, Task task, u32 count) {
  const auto check = [&](const char* form, u32 units, const auto& run) {
    const auto found = rt.template make_buffer<findings>(1);
    task.found = found.data();
    run().wait();
    EXPECT_EQ(found.to_host()[0].units, units) << form;
    EXPECT_EQ(found.to_host()[0].wrong, 0U) << form;
  };
  const u32 few = count / 100 + 2;
  check("long", count, [&] { return rt.submit_n(task, count); });
  check("short", few, [&] { return rt.submit_n(task, few); });
  check("single", few, [&] {
    for (u32 unit = 1; unit < few; ++unit) rt.submit(task, std::vector{unit});
    return rt.submit_n(task, 1);
  });
  check("binned by the device", count, [&] { return rt.submit(task, device_indices{count, task.needs(0)}); });
  check("launched", count, [&] { return rt.launch(task, device_indices{count, task.needs(0)}); });
}

}  // namespace warploom::test
