#include "host/driver.hpp"
#include "support/graph_runtime.cuh"

namespace warploom::test {
namespace {

std::vector<probe_unit> make_units() {
  std::vector<probe_unit> units(driver::most_units);
  for (u32 id = 0; id < units.size(); ++id) {
    units[id] = {.id = id, .bytes = driver::bytes_of(id), .warps = static_cast<int>(driver::warps_of(id))};
  }
  return units;
}

}  // namespace

struct driver::parts {
  plain_runtime rt;
  std::vector<probe_unit> units = make_units();
  buffer<probe_unit> on_device = rt.make_buffer(units);
  buffer<u32> runs = rt.make_buffer<u32>(most_units);
  probe task{runs.data()};
  plan<probe> planned = rt.make_plan(task, std::span{units}.first(100));
};

driver::driver(const options& settings, const detail::tuning& knobs)
    : parts_{new parts{make_plain_runtime(settings, knobs)}} {}

driver::~driver() = default;

batch driver::submit(u32 size, const submit_options& how) {
  return parts_->rt.submit(parts_->task, std::span{parts_->units}.first(size), how);
}

batch driver::submit_from_device(u32 size) {
  const demand most{bytes_of(1), warps_of(1)};
  return parts_->rt.submit(parts_->task, device_units<probe_unit>{parts_->on_device.data(), size, most});
}

batch driver::submit_indices(u32 size) { return parts_->rt.submit_n(count{parts_->runs.data()}, size); }
batch driver::replay() { return parts_->rt.submit(parts_->task, parts_->planned); }
void driver::park() { parts_->rt.park(); }

void driver::run_tree(const options& settings, u32 size) {
  std::vector<probe_unit> units = make_units();
  units.resize(size);
  std::vector<edge> edges;
  for (u32 unit = 1; unit < size; ++unit) edges.push_back({unit / 2, unit});
  auto rt = make_graph_runtime(settings);
  const auto zeros = rt.make_buffer<u32>(size + 1);
  const auto values = rt.make_buffer<u32>(size);
  const fold task{{zeros.data(), nullptr}, values.data()};
  rt.submit(task, plan_graph(rt, task, units, edges)).wait();
}

}  // namespace warploom::test
