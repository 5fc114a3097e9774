#include "stream/pipeline.hpp"

#include <deque>
#include <thread>

#include "stream/copy_queue.hpp"
#include "stream/tile_task.cuh"

namespace warploom::stream {

struct pipeline::state {
  state(backend where, chunking cut)
      : on_gpu(where == backend::cuda),
        chunks(cut),
        rt({.backend = where}),
        slots(rt.make_buffer<float>(cut.device_floats())),
        uploads(on_gpu, cut.slots),
        downloads(on_gpu, cut.slots) {}

  bool on_gpu;
  chunking chunks;
  runtime<tile_task> rt;
  buffer<float> slots;
  copy_queue uploads;
  copy_queue downloads;
};

pipeline::pipeline(backend where, chunking chunks) : state_(std::make_unique<state>(where, chunks)) {}

pipeline::~pipeline() = default;

void pipeline::run(const float* input, float* output, const std::function<void(std::uint64_t)>& report) {
  const chunking& cut = state_->chunks;
  const auto slot_of = [&](std::uint64_t chunk) { return state_->slots.data() + cut.device_offset(chunk); };

  // Chunks pass each step in order, so four counters say where all of them are.
  std::uint64_t sent = 0, arrived = 0, computed = 0, returned = 0;
  std::deque<batch> computing;
  while (returned < cut.chunks()) {
    if (sent < cut.chunks() && sent - returned < cut.slots) {
      state_->uploads.start(slot_of(sent), input + cut.host_offset(sent), cut.floats_in(sent));
      ++sent;
    }
    if (state_->uploads.take_finished()) {
      computing.push_back(state_->rt.submit_n(tile_task{slot_of(arrived)}, cut.tiles_in(arrived),
                                              {.wait_for_stream = false, .overlap = true}));
      ++arrived;
    }
    if (!computing.empty() && computing.front().ready()) {
      computing.front().wait();  // throws if the batch failed
      computing.pop_front();
      state_->downloads.start(output + cut.host_offset(computed), slot_of(computed), cut.floats_in(computed));
      ++computed;
    }
    if (state_->downloads.take_finished()) {
      if (report) report(cut.host_offset(returned) + cut.floats_in(returned));
      ++returned;
    }
    // The CPU back end needs this core more than the polling does.
    if (!state_->on_gpu) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

runtime_info pipeline::info() const { return state_->rt.info(); }

void pipeline::park() { state_->rt.park(); }

}  // namespace warploom::stream
