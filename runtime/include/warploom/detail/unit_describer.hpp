// The typed part of a submission: turning each form of units into what the engine takes.
#pragma once

#include <utility>

#include <warploom/detail/bundle_measurer.hpp>
#include <warploom/plan.hpp>

namespace warploom::detail {

template <class Task>
class unit_describer {
  using unit = typename Task::unit;

 public:
  unit_describer(const engine& owner, const Task& task, bool spawns) : owner_{owner}, task_{task}, spawns_{spawns} {}

  /// The result's `units(data)` is for the engine. With `alone`, narrow units have a warp each.
  auto on_host(std::span<const unit> units, bool alone = false) const {
    return measure(array_element<unit>{units.data()}, checked_count(units.size()), alone);
  }

  /// The same for the units 0 to `count` - 1.
  auto numbered(u32 count) const { return measure(own_index<unit>{}, count, false); }

  /// Those units, if they all have the same demand, so that nothing need be copied for them.
  std::optional<ready_units> if_all_alike(u32 count) const {
    const measurer<Task, own_index<unit>> indices{owner_, task_, {}, count, spawns_};
    if (!same_demands(count, indices.demands())) return std::nullopt;
    ready_units same{.count = count};
    if (count != 0) {
      if constexpr (narrow_task<Task>) {
        same = even_bundles(count);
      } else {
        same.most = resolve(owner_.sizes(), indices.demands()(0), count);
        indices.check(same.most);
      }
    }
    same.way = choose_route(owner_.sizes(), survey::of(same.most), spawns_);
    return same;
  }

  ready_units on_device(const device_units<unit>& units) const {
    const u32 count = checked_count(units.count);
    if (count != 0 && units.data == nullptr) throw error{"device_units has a count but no data"};
    return guess({units.data, count, units.most, units.count_on_device});
  }

  ready_units on_device(const device_indices& units) const {
    return guess({nullptr, checked_count(units.count, most_indices<unit>), units.most, units.count_on_device});
  }

 private:
  template <class UnitAt>
  auto measure(UnitAt unit_at, u32 count, [[maybe_unused]] bool alone) const {
    if constexpr (narrow_task<Task>) {
      return bundle_measurer<Task>{plan_bundles<Task>(owner_.sizes(), count, alone), task_, unit_at};
    } else {
      return measurer<Task, UnitAt>{owner_, task_, unit_at, count, spawns_};
    }
  }

  /// The bundles of `count` narrow units that are all like the first.
  ready_units even_bundles(u32 count) const {
    bundle_header bundles = plan_bundles<Task>(owner_.sizes(), count);
    const demand each = task_.needs(0);
    bundles.even_bytes = bundle_measurer<Task>::checked_narrow_bytes(bundles, 0, each);
    ready_units even{.count = bundles_for(count, bundles.shift)};
    even.most = resolve(owner_.sizes(), even_bundle(bundles, bundles.even_bytes, each), even.count);
    even.bundles = bundles;
    return even;
  }

  ready_units guess(unmeasured_units units) const {
    std::optional<bundle_header> bundles;
    if constexpr (narrow_task<Task>) {
      bundles = plan_bundles<Task>(owner_.sizes(), units.count);
      bundles->units = static_cast<const std::byte*>(std::exchange(units.data, nullptr));
      const auto bytes = static_cast<u32>(smaller<std::size_t>(units.most.shared_bytes, bundles->largest_bytes));
      units.count = bundles_for(units.count, bundles->shift);
      units.most = even_bundle(*bundles, bytes, units.most);
    } else {
      units.most = padded<Task>(units.most);
    }
    ready_units guessed = guess_units(owner_.sizes(), byte_limit<Task>(owner_.info()), spawns_, units);
    guessed.bundles = bundles;
    return guessed;
  }

  /// What is reserved for a full bundle of units of `bytes`, at the cost of `each`.
  static demand even_bundle(const bundle_header& bundles, u32 bytes, const demand& each) {
    bundle_demand<Task> sum;
    sum.add(bytes, each.cost, bit(bundles.shift));
    return padded<Task>(sum.total(bundles));
  }

  const engine& owner_;
  const Task& task_;
  bool spawns_;
};

}  // namespace warploom::detail
