#include "align/engine/aligner.hpp"

#include <warploom/warploom.cuh>

#include "align/wavefront/tile.cuh"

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

std::function<batch()> aligner::prepare(const wavefronts& cut) {
  if (cut.tiles.empty()) return [] { return batch{}; };
  auto& rt = handle().as<align_pairs, align_tiles>();
  const auto carried = std::make_shared<buffer<std::byte>>(rt.make_buffer<std::byte>(cut.carried_bytes));
  const align_tiles task{arguments_, carried->data()};
  return
      [&rt, task, carried, prepared = rt.make_plan(task, cut.tiles, cut.edges)] { return rt.submit(task, prepared); };
}

}  // namespace warploom::align
