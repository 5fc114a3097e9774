#include "host/driver.hpp"
#include "support/tasks.cuh"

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

}  // namespace warploom::test
