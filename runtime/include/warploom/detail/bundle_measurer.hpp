// What `measurer` does, for a narrow task: it asks each unit's demand, and lists those of the bundles.
#pragma once

#include <algorithm>
#include <vector>

#include <warploom/detail/measure.hpp>

namespace warploom::detail {

template <class Task>
class bundle_measurer {
 public:
  /// `unit_at(index)` gives each unit. Throws, naming the first one whose demand is beyond a limit.
  template <class UnitAt>
  bundle_measurer(bundle_header bundles, const Task& task, UnitAt unit_at)
      : listed_{bundles, sizeof(typename Task::unit)}, bytes_(bundles.count) {
    const calling_needs mark;
    needs_.reserve(bundles_for(bundles.count, bundles.shift));
    for (u32 index = 0; index < bundles.count;) {
      bundle_demand<Task> sum;
      for (const u32 end = smaller(index + bit(bundles.shift), bundles.count); index < end; ++index) {
        const demand asked = task.needs(unit_at(index));
        bytes_[index] = checked_narrow_bytes(bundles, index, asked);
        sum.add(bytes_[index], asked.cost);
      }
      needs_.push_back(rough_need::of(padded<Task>(sum.total(bundles))));
    }
    if (std::ranges::adjacent_find(bytes_, std::not_equal_to{}) != bytes_.end()) {
      listed_.header.bytes = bytes_.data();
    } else if (!bytes_.empty()) {
      listed_.header.even_bytes = bytes_.front();
    }
  }

  /// `data` is null if each unit is its own index. The result refers to this object.
  host_units units(const void* data) {
    listed_.header.units = static_cast<const std::byte*>(data);
    return {.data = nullptr,
            .count = static_cast<u32>(needs_.size()),
            .spawns = false,
            .list =
                [](const void* needs, std::size_t first, std::span<rough_need> rough) {
                  std::copy_n(static_cast<const rough_need*>(needs) + first, rough.size(), rough.begin());
                },
            .check = [](const void*, need) {},
            .context = needs_.data(),
            .bundles = &listed_};
  }

  static u32 checked_narrow_bytes(const bundle_header& bundles, u32 index, const demand& asked) {
    const u32 bytes = narrow_bytes(bundles, asked);
    if (bytes == impossible_bytes) refuse_narrow_unit(bundles, index, asked);
    return bytes;
  }

 private:
  listed_bundles listed_;
  std::vector<u32> bytes_;
  std::vector<rough_need> needs_;
};

}  // namespace warploom::detail
