// The runtime: one resident kernel that serves every task type listed.
#pragma once

#include <algorithm>

#include <warploom/detail/measure.hpp>
#include <warploom/detail/runtime_base.hpp>
#include <warploom/device/worker.cuh>

namespace warploom {

/// Movable, not copyable. Every member but the destructor may be called from any thread. All of them throw `error`.
template <class... Tasks>
class runtime : public detail::runtime_base {
  static_assert(sizeof...(Tasks) >= 1 && sizeof...(Tasks) < detail::node::no_type, "warploom: list 1 to 254 tasks");

  // Guards each use of the tasks, so that a wrong one gets one error and no avalanche.
  static constexpr bool valid = (detail::check_task<Tasks, Tasks...>() && ...);

  template <class Task>
  static constexpr bool spawns = detail::spawning_task<Task, Tasks...>;

  template <class Task>
  using units_of = std::span<const typename Task::unit>;

 public:
  /// Allocates the queues. The kernel starts with the first batch.
  runtime() : runtime{options{}} {}
  explicit runtime(const options& settings) : runtime{settings, {}} {}
  runtime(const options& settings, const detail::tuning& knobs) : runtime_base{create(settings, knobs)} {}

  runtime(runtime&&) noexcept = default;
  runtime& operator=(runtime other) noexcept {
    swap_engines(other);
    return *this;
  }

  /// Runs `task` on each of `units`, a contiguous range in host memory. Copies both, and blocks only while the ring is
  /// full.
  template <class Task>
  batch submit(const Task& task, units_of<Task> units, const submit_options& how = {}) {
    if constexpr (accepts<Task>()) return send(task, measure(task, units).units(units.data()), how);
    return {};
  }

  /// Replays a plan.
  template <class Task>
  batch submit(const Task& task, const plan<Task>& units, const submit_options& how = {}) {
    if constexpr (accepts<Task>()) return send(task, detail::access::state_of(units, engine())->units, how);
    return {};
  }

  /// Runs `task` on units in device memory. `needs` runs there too.
  template <class Task>
  batch submit(const Task& task, const device_units<typename Task::unit>& units, const submit_options& how = {}) {
    if constexpr (accepts<Task>()) {
      const detail::u32 count = detail::checked_count(units.count);
      if (count != 0 && units.data == nullptr) throw error{"device_units has a count but no data"};
      const detail::geometry& sizes = engine().sizes();
      const demand bound = detail::within_limits(sizes, detail::byte_limit<Task>(info()), units.most);
      detail::need most = detail::resolve(sizes, bound, std::max(count, 1U));
      most.bytes = std::max(most.bytes, 1U);  // a crew that expected none would not keep its memory from others
      const detail::route way = detail::guess_route(sizes, bound, most, spawns<Task>);
      const auto* data = reinterpret_cast<const std::byte*>(units.data);
      return send(task, detail::ready_units{detail::unit_form::raw, 0, count, most, data, way}, how);
    }
    return {};
  }

  /// Runs `task` on the units 0 to `count` - 1. If they all have the same demand, nothing is copied for them.
  template <class Task>
  batch submit_n(const Task& task, detail::any_number<std::size_t> count, const submit_options& how = {}) {
    using unit = typename Task::unit;
    static_assert(std::is_integral_v<unit>, "warploom: submit_n needs a task whose unit is an integer");
    if constexpr (std::is_integral_v<unit> && accepts<Task>()) {
      const detail::measurer<Task, detail::own_index<unit>> indices{
          engine(), task, {}, detail::checked_count(count, detail::most_indices<unit>), spawns<Task>};
      if (!detail::same_demands(indices.count, indices.demands())) return send(task, indices.units(nullptr), how);
      detail::ready_units same{.count = indices.count};
      if (same.count != 0) same.most = detail::resolve(engine().sizes(), indices.demands()(0), same.count);
      indices.check(same.most);
      same.way = detail::choose_route(engine().sizes(), detail::survey::of(same.most), spawns<Task>);
      return send(task, same, how);
    }
    return {};
  }

  /// Bins `units` and uploads them, for `submit` and `launch` to replay. Blocks until they are there.
  template <class Task>
  plan<Task> make_plan(const Task& task, units_of<Task> units) {
    if constexpr (accepts<Task>()) {
      return detail::access::make_plan<Task>(
          engine().make_plan(describe(task), measure(task, units).units(units.data())));
    }
    return {};
  }

  /// Runs a plan as one ordinary kernel on `stream`: ordered there both ways, and not with submitted batches.
  ///
  /// It can be captured in a graph, which must not be replayed after the runtime has gone, nor twice at once. The
  /// handle of a captured launch never blocks, and reports on the newest replay that has ended.
  template <class Task>
  batch launch(const Task& task, const plan<Task>& units, detail::any_stream stream = {}) {
    if constexpr (accepts<Task>()) {
      const auto& state = detail::access::state_of(units, engine());
      return detail::access::make_batch(engine().launch(bytes_of(task), state, detail::callers_stream(stream)));
    }
    return {};
  }

 private:
  static std::shared_ptr<detail::engine> create(const options& settings, const detail::tuning& knobs) {
    if constexpr (valid) return detail::engine::create(compile(), settings, knobs);
    return nullptr;
  }

  /// A task with `max_warps` has asked for more registers, not for more warps.
  template <class Task>
  static constexpr bool may_be_light() {
    return !spawns<Task> && detail::widest_unit<Tasks...>() == detail::most_warps;
  }

  template <class Task>
  [[gnu::always_inline]] static const void* gauge_of() {
    if constexpr (may_be_light<Task>()) return reinterpret_cast<const void*>(&detail::gauge<Task>);
    return nullptr;
  }

  /// Inlined, so that the kernels and the engine come from one shared library: only its CUDA runtime knows them.
  [[gnu::always_inline]] static detail::kernel compile() {
    detail::kernel code{.on_gpu = reinterpret_cast<const void*>(&detail::worker<Tasks...>),
                        .gauges = {gauge_of<Tasks>()...},
                        .block_warps = detail::block_threads<Tasks...> / detail::warp_size,
                        .max_warps = detail::widest_unit<Tasks...>(),
                        .task_bytes = std::max({detail::u32{sizeof(Tasks)}...}),
                        .unit_bytes = std::max({detail::u32{sizeof(typename Tasks::unit)}...}),
                        .spawns = (spawns<Tasks> || ...),
                        .spills = (detail::spilling_task<Tasks> || ...)};
    if constexpr ((may_be_light<Tasks>() || ...))
      code.dense_on_gpu = reinterpret_cast<const void*>(&detail::dense_worker<Tasks...>);
    if constexpr ((detail::portable_task<Tasks> || ...)) {
      code.on_cpu = detail::cpu_worker<Tasks...>;
      code.on_divergence = detail::report_divergence;
    }
    return code;
  }

  template <class Task>
  static constexpr bool accepts() {
    static_assert(detail::listed_in<Task, Tasks...>, "warploom: this task is not listed in runtime<...>");
    return valid && detail::listed_in<Task, Tasks...>;
  }

  template <class Task>
  detail::task_bytes bytes_of(const Task& task) const {
    if (!detail::portable_task<Task> && info().backend == backend::cpu) {
      throw error{"the CPU back end runs only tasks with `static constexpr bool portable = true`"};
    }
    return describe(task);
  }

  template <class Task>
  static detail::task_bytes describe(const Task& task) {
    return {&task, sizeof(Task), sizeof(typename Task::unit), detail::index_of<Task, Tasks...>(), spawns<Task>};
  }

  template <class Task>
  detail::measurer<Task, detail::array_element<typename Task::unit>> measure(const Task& task,
                                                                             units_of<Task> units) const {
    return {engine(), task, {units.data()}, detail::checked_count(units.size()), spawns<Task>};
  }

  template <class Task, class Units>
  batch send(const Task& task, const Units& units, const submit_options& how) {
    const detail::submission request =
        detail::access::describe(bytes_of(task), how, detail::callers_stream(how.stream));
    return detail::access::make_batch(engine().submit(request, units));
  }
};

}  // namespace warploom
