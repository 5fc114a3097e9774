#include "bench/ordinary/row_runtime.hpp"

#include <warploom/warploom.cuh>

#include "bench/ordinary/each_body.cuh"

namespace warploom::bench {

template <class Body>
struct row_task {
  using unit = row;
  row_arrays data;
  row_hints hints;

  __host__ __device__ demand needs(row u) const {
    return {.shared_bytes = bytes_for<std::uint32_t>(u.words),
            .warps = hints.auto_width ? auto_warps : 1,
            .cost = hints.cost ? u.words : 0};
  }
  __device__ void operator()(group& g, row u) const {
    run_row<Body>(g, data, u, g.shared<std::uint32_t>(u.words).data());
  }
};

row_runtime::row_runtime(row_body body) : body_(body) {
  handle_ = with_body(body, [](auto type) {
    using task_type = row_task<decltype(type)>;
    return runtime_handle{runtime<task_type>{}};
  });
}

batch row_runtime::submit(row_arrays data, std::span<const row> rows, row_hints hints, const submit_options& how) {
  return with_body(body_, [&](auto type) {
    using task_type = row_task<decltype(type)>;
    return handle_.as<task_type>().submit(task_type{data, hints}, rows, how);
  });
}

batch row_runtime::launch(row_arrays data, std::span<const row> rows, row_hints hints, cudaStream_t stream) {
  return with_body(body_, [&](auto type) {
    using task_type = row_task<decltype(type)>;
    return handle_.as<task_type>().launch(task_type{data, hints}, rows, stream);
  });
}

planned_rows row_runtime::make_plan(row_arrays data, std::span<const row> rows, row_hints hints) {
  return with_body(body_, [&](auto type) {
    using task_type = row_task<decltype(type)>;
    auto& rt = handle_.as<task_type>();
    const task_type task{data, hints};
    const plan<task_type> units = rt.make_plan(task, rows);
    planned_rows planned;
    planned.submit = [=, &rt](const submit_options& how) { return rt.submit(task, units, how); };
    planned.launch = [=, &rt](cudaStream_t stream) { return rt.launch(task, units, stream); };
    return planned;
  });
}

}  // namespace warploom::bench
