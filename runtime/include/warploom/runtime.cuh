// The runtime: one resident kernel that serves every task type listed.
#pragma once

#include <algorithm>

#include <warploom/detail/measure.hpp>
#include <warploom/detail/runtime_base.hpp>
#include <warploom/device/piece_worker.cuh>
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
    if constexpr (accepts<Task>()) return send(task, on_device<Task>(units), how);
    return {};
  }

  /// Runs `task` on the units 0 to `count` - 1, with `needs` on the device.
  template <class Task, std::same_as<device_indices> Indices>
  batch submit(const Task& task, const Indices& units, const submit_options& how = {}) {
    if constexpr (accepts<Task>() && takes_indices<Task>()) return send(task, on_device<Task>(units), how);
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

  /// The same for a graph: a unit starts once all that have an edge to it have ended, and sees their writes. If one
  /// fails, its descendants are dropped. Edges may repeat. Throws if they make a cycle, or name no unit.
  ///
  /// A runtime's first graph loads a kernel. As after any kernel's first launch, later work on the device then waits
  /// for the kernels that are running.
  template <class Task>
  plan<Task> make_plan(const Task& task, units_of<Task> units, std::span<const edge> edges) {
    if constexpr (accepts<Task>() && takes_edges<Task>()) {
      if (edges.empty()) return make_plan(task, units);
      detail::graph_kernel code{.on_gpu = reinterpret_cast<const void*>(&detail::graph_worker<Tasks...>)};
      if constexpr ((detail::portable_task<Tasks> || ...)) code.on_cpu = detail::cpu_graph_worker<Tasks...>;
      return detail::access::make_plan<Task>(
          engine().make_graph(describe(task), measure(task, units).units(units.data()), edges, code));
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
    if constexpr (accepts<Task>()) return start(task, stream, measure(task, units).units(units.data()));
    return {};
  }

  /// The same for units in device memory. Each replay of a graph reads them, their count and their needs afresh. Until
  /// the batch ends, no unit may write what another is read from or measured by.
  template <class Task>
  batch launch(const Task& task, const device_units<typename Task::unit>& units, detail::any_stream stream = {}) {
    if constexpr (accepts<Task>()) return start(task, stream, on_device<Task>(units), nullptr);
    return {};
  }

  template <class Task, std::same_as<device_indices> Indices>
  batch launch(const Task& task, const Indices& units, detail::any_stream stream = {}) {
    if constexpr (accepts<Task>() && takes_indices<Task>()) return start(task, stream, on_device<Task>(units), nullptr);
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

  template <class Task, detail::u32 Blocks>
  [[gnu::always_inline]] static std::array<const void*, 2> piece_workers() {
    constexpr detail::u32 threads = detail::block_threads<Tasks...>;
    return {reinterpret_cast<const void*>(&detail::piece_worker<Task, false, threads, Blocks>),
            reinterpret_cast<const void*>(&detail::piece_worker<Task, true, threads, Blocks>)};
  }

  template <class Task>
  [[gnu::always_inline]] static detail::piece_kernel piece_kernel_of() {
    detail::piece_kernel code;
    if constexpr (!spawns<Task>) code.on_gpu[0] = piece_workers<Task, 1>();
    if constexpr (may_be_light<Task>()) code.on_gpu[1] = piece_workers<Task, 2>();
    if constexpr (!spawns<Task> && detail::portable_task<Task>) code.on_cpu = detail::cpu_piece_worker<Task>;
    return code;
  }

  /// Inlined, so that the kernels and the engine come from one shared library: only its CUDA runtime knows them.
  [[gnu::always_inline]] static detail::kernel compile() {
    detail::kernel code{.on_gpu = reinterpret_cast<const void*>(&detail::worker<Tasks...>),
                        .gauges = {gauge_of<Tasks>()...},
                        .by_pieces = {piece_kernel_of<Tasks>()...},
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
  detail::ready_units on_device(const device_units<typename Task::unit>& units) const {
    const detail::u32 count = detail::checked_count(units.count);
    if (count != 0 && units.data == nullptr) throw error{"device_units has a count but no data"};
    return detail::guess_units(
        engine().sizes(), detail::byte_limit<Task>(info()), spawns<Task>,
        detail::unmeasured_units{units.data, count, detail::padded<Task>(units.most), units.count_on_device});
  }

  template <class Task>
  detail::ready_units on_device(const device_indices& units) const {
    const detail::u32 count = detail::checked_count(units.count, detail::most_indices<typename Task::unit>);
    return detail::guess_units(
        engine().sizes(), detail::byte_limit<Task>(info()), spawns<Task>,
        detail::unmeasured_units{nullptr, count, detail::padded<Task>(units.most), units.count_on_device});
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
    return {&task,
            sizeof(Task),
            sizeof(typename Task::unit),
            detail::index_of<Task, Tasks...>(),
            spawns<Task>,
            detail::spilling_task<Task>};
  }

  template <class Task>
  detail::measurer<Task, detail::array_element<typename Task::unit>> measure(const Task& task,
                                                                             units_of<Task> units) const {
    return {engine(), task, {units.data()}, detail::checked_count(units.size()), spawns<Task>};
  }

  template <class Task, class Units>
  batch send(const Task& task, const Units& units, const submit_options& how) {
    return keeping(task, [&](const Task& kept) {
      return engine().submit(detail::access::describe(bytes_of(kept), how, detail::callers_stream(how.stream)), units);
    });
  }

  template <class Task, class... Units>
  batch start(const Task& task, detail::any_stream stream, const Units&... units) {
    return keeping(task, [&](const Task& kept) {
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
