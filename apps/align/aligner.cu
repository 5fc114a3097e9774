#include "align/aligner.hpp"

#include <warploom/warploom.cuh>

#include "align/smith_waterman.cuh"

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

struct aligner::state {
  state(const options& settings, const encoded_input& input)
      : rt(settings),
        letters(rt.make_buffer(input.letters)),
        tables(rt.make_buffer(input.tables)),
        scores(rt.make_buffer<std::int64_t>(input.pairs.size())),
        task{{letters.data(), tables.data(), scores.data(), input.alphabet, input.gap_open, input.gap_extend}} {}

  runtime<align_pairs> rt;
  buffer<std::uint8_t> letters;
  buffer<std::int32_t> tables;
  buffer<std::int64_t> scores;
  align_pairs task;
};

aligner::aligner(const options& settings, const encoded_input& input)
    : state_(std::make_unique<state>(settings, input)) {}

aligner::~aligner() = default;

runtime_info aligner::info() const { return state_->rt.info(); }

machine aligner::limits() const {
  const runtime_info device = info();
  return {device.resident_warps, device.max_warps, device.max_shared_bytes};
}

const alignment_arguments& aligner::arguments() const { return state_->task.arguments; }

batch aligner::submit(std::span<const pair_unit> units) { return state_->rt.submit(state_->task, units); }

std::function<batch()> aligner::prepare(std::span<const pair_unit> units) {
  const auto prepared = std::make_shared<plan<align_pairs>>(state_->rt.make_plan(state_->task, units));
  return [this, prepared] { return state_->rt.submit(state_->task, *prepared); };
}

std::vector<std::int64_t> aligner::scores() { return state_->scores.to_host(); }

void aligner::park() { state_->rt.park(); }

}  // namespace warploom::align
