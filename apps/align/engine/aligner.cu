#include "align/engine/aligner.hpp"

#include <warploom/warploom.cuh>

#include "align/wavefront/tile.cuh"
#include "common/cuda_resources.hpp"

namespace warploom::align {

struct align_pairs {
  using unit = pair_unit;
  static constexpr bool portable = true;
  static constexpr bool may_spill = true;
  static constexpr unsigned max_warps = widest_group;

  alignment_arguments arguments;

  __host__ __device__ demand needs(const unit& pair) const {
    return {.shared_bytes = pair.shared_bytes, .warps = pair.tiles.warps, .cost = pair.duration};
  }
  __host__ __device__ void operator()(group& g, const unit& pair) const { align_pair(g, arguments, pair); }
};

aligner::aligner(const options& settings, const encoded_input& input)
    : runtime_owner(runtime<align_pairs, align_tiles>(settings)),
      letters_(handle().make_buffer(input.letters)),
      tables_(handle().make_buffer(input.tables)),
      scores_(handle().make_buffer<std::int64_t>(input.pairs.size())),
      arguments_{letters_.data(), tables_.data(), scores_.data(), input.alphabet, input.gap_open, input.gap_extend} {}

machine aligner::limits() const {
  const runtime_info& device = info();
  return {device.resident_warps, device.max_warps, device.max_shared_bytes};
}

batch aligner::submit(std::span<const pair_unit> units) {
  return handle().as<align_pairs, align_tiles>().submit(align_pairs{arguments_}, units);
}

std::function<batch()> aligner::prepare(std::span<const pair_unit> units) {
  auto& rt = handle().as<align_pairs, align_tiles>();
  const align_pairs task{arguments_};
  return [&rt, task, prepared = rt.make_plan(task, units)] { return rt.submit(task, prepared); };
}

std::function<batch()> aligner::prepare(const wavefronts& cut) { return prepare(cut, arguments_); }

std::function<batch()> aligner::prepare(const wavefronts& cut, const alignment_arguments& arguments) {
  if (cut.tiles.empty()) return [] { return batch{}; };
  auto& rt = handle().as<align_pairs, align_tiles>();
  const auto carried = std::make_shared<buffer<std::byte>>(rt.make_buffer<std::byte>(cut.carried_bytes));
  const align_tiles task{arguments, carried->data()};
  return
      [&rt, task, carried, prepared = rt.make_plan(task, cut.tiles, cut.edges)] { return rt.submit(task, prepared); };
}

running_plan aligner::start(const alignment_plan& planned, running_plan ended) {
  running_plan running{.pairs = planned.whole.size() + planned.cut.pairs};
  // Tiles only ever raise a score, so they need a new buffer's zeros.
  const bool can_reuse = planned.cut.tiles.empty() && ended.scores.size() >= running.pairs;
  running.scores = can_reuse ? std::move(ended.scores) : handle().make_buffer<std::int64_t>(running.pairs);

  alignment_arguments arguments = arguments_;
  arguments.scores = running.scores.data();
  const std::function<batch()> submit_tiles = prepare(planned.cut, arguments);
  if (!planned.whole.empty()) {
    running.whole = handle().as<align_pairs, align_tiles>().submit(align_pairs{arguments}, planned.whole);
  }
  running.tiles = submit_tiles();
  return running;
}

std::vector<std::int64_t> aligner::scores(const running_plan& running) const {
  running.whole.wait();
  running.tiles.wait();
  const std::int64_t* const from = running.scores.data();
  if (info().backend == backend::cpu || running.pairs == 0) return {from, from + running.pairs};

  // to_host() would wait for the later plans too, and leave the GPU with nothing to do.
  std::vector<std::int64_t> copied(running.pairs);
  const std::size_t bytes = copied.size() * sizeof(std::int64_t);
  WARPLOOM_APP_CUDA(cudaMemcpy(copied.data(), from, bytes, cudaMemcpyDeviceToHost));
  return copied;
}

}  // namespace warploom::align
