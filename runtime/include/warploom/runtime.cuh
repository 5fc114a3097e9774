// The runtime: one resident kernel that serves every task type listed.
#pragma once

#include <warploom/detail/kernels.cuh>
#include <warploom/detail/runtime_base.hpp>
#include <warploom/detail/unit_describer.hpp>

namespace warploom {

/// Movable, not copyable. Every member but the destructor may be called from any thread. All of them throw `error`.
template <class... Tasks>
class runtime : public detail::runtime_base {
  static_assert(sizeof...(Tasks) >= 1 && sizeof...(Tasks) < detail::node::no_type, "warploom: list 1 to 254 tasks");

  // Guards each use of the tasks, so that a wrong one gets one error and no avalanche.
  static constexpr bool valid = (detail::check_task<Tasks, detail::scheduled<Tasks>...>() && ...);

  using kernels = detail::kernels<detail::scheduled<Tasks>...>;

  template <class Task>
  static constexpr bool spawns = kernels::template spawns<Task>;

  template <class Task>
  using units_of = std::span<const typename Task::unit>;

 public:
  /// Allocates the queues. The kernel starts with the first batch.
  runtime() : runtime{options{}} {}
  explicit runtime(const options& settings) : runtime{settings, {}} {}
  runtime(const options& settings, const detail::tuning& knobs) : runtime_base{create(settings, knobs)} {}

  /// Drains and parks. Batches, buffers and plans stay valid.
  ~runtime() override { shut_down(); }

  runtime(runtime&&) noexcept = default;
  runtime& operator=(runtime other) noexcept {
    swap_engines(other);
    return *this;
  }

  /// Runs `task` on each of `units`, a contiguous range in host memory. Copies both, and blocks only while the ring is
  /// full.
  template <class Task>
  batch submit(const Task& task, units_of<Task> units, const submit_options& how = {}) {
    if constexpr (accepts<Task>()) return send(task, describe_units(task).on_host(units).units(units.data()), how);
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
    if constexpr (accepts<Task>()) return send(task, describe_units(task).on_device(units), how);
    return {};
  }

  /// Runs `task` on the units 0 to `count` - 1, with `needs` on the device.
  template <class Task, std::same_as<device_indices> Indices>
  batch submit(const Task& task, const Indices& units, const submit_options& how = {}) {
    if constexpr (accepts<Task>() && takes_indices<Task>())
      return send(task, describe_units(task).on_device(units), how);
    return {};
  }

  /// Runs `task` on the units 0 to `count` - 1. If they all have the same demand, nothing is copied for them.
  template <class Task>
  batch submit_n(const Task& task, detail::any_number<std::size_t> count, const submit_options& how = {}) {
    using unit = typename Task::unit;
    static_assert(std::is_integral_v<unit>, "warploom: submit_n needs a task whose unit is an integer");
    if constexpr (std::is_integral_v<unit> && accepts<Task>()) {
      const detail::u32 units = detail::checked_count(count, detail::most_indices<unit>);
      if (const auto alike = describe_units(task).if_all_alike(units)) return send(task, *alike, how);
      return send(task, describe_units(task).numbered(units).units(nullptr), how);
    }
    return {};
  }

  /// Bins `units` and uploads them, for `submit` and `launch` to replay. Blocks until they are there.
  template <class Task>
  plan<Task> make_plan(const Task& task, units_of<Task> units) {
    if constexpr (accepts<Task>()) {
      return detail::access::make_plan<Task>(
          engine().make_plan(describe(as_scheduled(task)), describe_units(task).on_host(units).units(units.data())));
    }
    return {};
  }

  /// The same for a graph: a unit starts once all that have an edge to it have ended, and sees their writes. If one
  /// fails, its descendants are dropped. Edges may repeat. Throws if they make a cycle, or name no unit.
  ///
  /// A runtime's first graph loads a kernel. As after any kernel's first launch, later work on the device then waits
  /// for the kernels that are running.
  template <class Task>
  plan<Task> make_plan(const Task& task, units_of<Task> units, std::span<const edge> edges) {
    if constexpr (accepts<Task>() && takes_edges<Task>()) {
      if (edges.empty()) return make_plan(task, units);
      auto measured = describe_units(task).on_host(units, true);
      return detail::access::make_plan<Task>(engine().make_graph(
          describe(as_scheduled(task)), measured.units(units.data()), edges, kernels::compile_for_graphs()));
    }
    return {};
  }

  /// Runs a plan as an ordinary kernel on `stream`: ordered there both ways, and not with submitted batches.
  ///
  /// It can be captured in a graph, which must not be replayed after the runtime has gone, nor twice at once. The
  /// handle of a captured launch never blocks, and reports on the newest replay that has ended.
  template <class Task>
  batch launch(const Task& task, const plan<Task>& units, detail::any_stream stream = {}) {
    if constexpr (accepts<Task>()) {
      const auto& state = detail::access::state_of(units, engine());
      return start(task, stream, state->units, state);
    }
    return {};
  }

  /// The same for a contiguous range in host memory, which is copied.
  template <class Task>
  batch launch(const Task& task, units_of<Task> units, detail::any_stream stream = {}) {
    if constexpr (accepts<Task>()) return start(task, stream, describe_units(task).on_host(units).units(units.data()));
    return {};
  }

  /// The same for units in device memory. Each replay of a graph reads them, their count and their needs afresh. Until
  /// the batch ends, no unit may write what another is read from or measured by.
  template <class Task>
  batch launch(const Task& task, const device_units<typename Task::unit>& units, detail::any_stream stream = {}) {
    if constexpr (accepts<Task>()) return start(task, stream, describe_units(task).on_device(units), nullptr);
    return {};
  }

  template <class Task, std::same_as<device_indices> Indices>
  batch launch(const Task& task, const Indices& units, detail::any_stream stream = {}) {
    if constexpr (accepts<Task>() && takes_indices<Task>())
      return start(task, stream, describe_units(task).on_device(units), nullptr);
    return {};
  }

 private:
  static std::shared_ptr<detail::engine> create(const options& settings, const detail::tuning& knobs) {
    if constexpr (valid) return detail::engine::create(kernels::compile(), settings, knobs);
    return nullptr;
  }

  template <class Task>
  static constexpr bool accepts() {
    static_assert(detail::listed_in<Task, Tasks...>, "warploom: this task is not listed in runtime<...>");
    return valid && detail::listed_in<Task, Tasks...>;
  }

  template <class Task>
  static constexpr bool takes_edges() {
    static_assert(!spawns<Task>, "warploom: a task that spawns cannot have edges; order its work with continuations");
    return !spawns<Task>;
  }

  template <class Task>
  static constexpr bool takes_indices() {
    constexpr bool is_integer = std::is_integral_v<typename Task::unit>;
    static_assert(is_integer, "warploom: device_indices needs a task whose unit is an integer");
    return is_integer;
  }

  template <class Task>
  detail::unit_describer<Task> describe_units(const Task& task) const {
    return {engine(), task, spawns<Task>};
  }

  template <class Task>
  static decltype(auto) as_scheduled(const Task& task) {
    if constexpr (detail::narrow_task<Task>) {
      return detail::bundled<Task>{{}, {}, task};
    } else {
      return task;
    }
  }

  // The next two take a task as it is scheduled.

  template <class Task>
  detail::task_bytes bytes_of(const Task& task) const {
    if (!detail::portable_task<Task> && info().backend == backend::cpu) {
      throw error{"the CPU back end runs only tasks with `static constexpr bool portable = true`"};
    }
    return describe(task);
  }

  template <class Task>
  static detail::task_bytes describe(const Task& task) {
    return {&task,
            sizeof(Task),
            sizeof(typename Task::unit),
            detail::index_of<Task, detail::scheduled<Tasks>...>(),
            spawns<Task>,
            detail::spilling_task<Task>};
  }

  template <class Task, class Units>
  batch send(const Task& task, const Units& units, const submit_options& how) {
    return keeping(as_scheduled(task), [&](const auto& kept) {
      return engine().submit(detail::access::describe(bytes_of(kept), how, detail::callers_stream(how.stream)), units);
    });
  }

  template <class Task, class... Units>
  batch start(const Task& task, detail::any_stream stream, const Units&... units) {
    return keeping(as_scheduled(task), [&](const auto& kept) {
      return engine().launch(bytes_of(kept), units..., detail::callers_stream(stream));
    });
  }

  /// On the host an extended lambda keeps its code on the heap, where the CPU back end needs it until the batch ends.
  template <class Task, class Begin>
  batch keeping(const Task& task, const Begin& begin) {
    if constexpr (!std::is_trivially_destructible_v<Task>) {
      if (info().backend == backend::cpu) {
        const auto kept = std::make_shared<const Task>(task);
        batch begun = detail::access::make_batch(begin(*kept));
        begun.on_done([kept](const batch&) {});
        return begun;
      }
    }
    return detail::access::make_batch(begin(task));
  }
};

}  // namespace warploom
