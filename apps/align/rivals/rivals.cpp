#include "align/rivals/rivals.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace warploom::align {
namespace {

constexpr std::size_t branch_count = 16;
constexpr std::uint32_t size_classes = 36;       // quarter octaves from 512 bytes to 256 KB
constexpr std::uint32_t duration_classes = 192;  // eighths of an octave from 2^6 to 2^30

/// The logarithm of `value` with `fraction_bits` bits after the point, roughly, counted from that of `least`.
std::uint32_t log_class(float value, float least, int fraction_bits, std::uint32_t classes) {
  const auto above = std::bit_cast<std::uint32_t>(std::max(value, least)) - std::bit_cast<std::uint32_t>(least);
  return std::min(above >> (23 - fraction_bits), classes - 1);
}

std::uint32_t bin_of(const pair_unit& unit, size_bins sizes) {
  const std::uint32_t width_class = std::bit_width(unit.tiles.warps - 1U);
  if (sizes == size_bins::one) return width_class * size_classes;
  const int fraction_bits = sizes == size_bins::quarter_octaves ? 2 : 0;
  return width_class * size_classes +
         log_class(static_cast<float>(unit.shared_bytes), 512, fraction_bits, size_classes);
}

std::uint32_t key_of(const pair_unit& unit, std::uint32_t bin_index) {
  return (bin_index + 1) * duration_classes - 1 - log_class(unit.duration, 64, 3, duration_classes);
}

}  // namespace

rival_launches::rival_launches(const alignment_arguments& arguments, std::size_t units, bool prioritised)
    : arguments_(arguments), staging_(units), device_units_(units) {
  int lowest = 0;
  int highest = 0;
  if (prioritised) WARPLOOM_APP_CUDA(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  for (std::size_t i = 0; i < branch_count; ++i) {
    branches_.push_back({app::cuda_stream(std::min(highest + static_cast<int>(i), lowest)), app::cuda_event()});
  }
}

void rival_launches::stage(std::span<const pair_unit> units, size_bins sizes) {
  if (sizes == size_bins::unsorted) {
    copy_as_one_bin(units);
  } else {
    sort_into_bins(units, sizes);
  }
  WARPLOOM_APP_CUDA(
      cudaMemcpyAsync(device_units_.data(), staging_.data(), staging_.bytes(), cudaMemcpyHostToDevice, stream().get()));
}

void rival_launches::copy_as_one_bin(std::span<const pair_unit> units) {
  std::ranges::copy(units, staging_.begin());
  bins_.assign(1, {.count = static_cast<std::uint32_t>(units.size()),
                   .warps = units.front().tiles.warps,
                   .shared_bytes = std::ranges::max(units, {}, &pair_unit::shared_bytes).shared_bytes});
}

void rival_launches::sort_into_bins(std::span<const pair_unit> units, size_bins sizes) {
  bins_.assign((std::bit_width(widest_group - 1) + 1) * size_classes, {});
  positions_.resize(bins_.size() * duration_classes);
  for (const pair_unit& unit : units) {
    const std::uint32_t index = bin_of(unit, sizes);
    bin& home = bins_[index];
    if (home.count++ == 0) std::fill_n(&positions_[index * duration_classes], duration_classes, 0);
    home.warps = unit.tiles.warps;
    home.shared_bytes = std::max(home.shared_bytes, unit.shared_bytes);
    home.longest = std::max(home.longest, unit.duration);
    ++positions_[key_of(unit, index)];
  }

  std::uint32_t next = 0;
  for (std::size_t index = 0; index < bins_.size(); ++index) {
    if (bins_[index].count == 0) continue;
    bins_[index].first = next;
    for (std::uint32_t& position : std::span(positions_).subspan(index * duration_classes, duration_classes)) {
      next += std::exchange(position, next);
    }
  }
  for (const pair_unit& unit : units) staging_[positions_[key_of(unit, bin_of(unit, sizes))]++] = unit;

  // Wide blocks go first: once narrow ones fill the SMs, there is never room for them.
  std::erase_if(bins_, [](const bin& each) { return each.count == 0; });
  std::ranges::sort(bins_, std::greater{}, [](const bin& each) { return std::pair(each.warps, each.longest); });
}

void rival_launches::launch() {
  const std::size_t used = std::min(bins_.size(), branches_.size());
  const branch& trunk = branches_.front();
  if (used > 1) trunk.reached.record(trunk.stream.get());
  for (std::size_t i = 0; i < bins_.size(); ++i) {
    const app::cuda_stream& target = branches_[i % used].stream;
    if (i > 0 && i < used) trunk.reached.hold(target.get());
    launch_bin(arguments_, device_units_.data(), bins_[i], target.get());
  }
  for (std::size_t i = 1; i < used; ++i) {
    branches_[i].reached.record(branches_[i].stream.get());
    branches_[i].reached.hold(trunk.stream.get());
  }
}

}  // namespace warploom::align
