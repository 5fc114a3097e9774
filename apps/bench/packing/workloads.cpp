#include "bench/packing/workloads.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace warploom::bench {
namespace {

constexpr std::array shape_names{"small", "lognormal", "bimodal", "loguniform", "zipf", "trimodal", "equal", "giant"};
constexpr std::array cost_names{"flat", "sized", "compute"};
constexpr std::array standard_shapes{shape::small, shape::lognormal, shape::bimodal, shape::loguniform};
constexpr std::array extra_shapes{shape::zipf, shape::trimodal, shape::equal, shape::giant};
constexpr std::array counts{10'000U, 100'000U};

class sampler {
 public:
  explicit sampler(std::uint64_t seed) : random_(seed) {}

  double between(double least, double most) { return std::uniform_real_distribution<>(least, most)(random_); }

  double bytes(shape sizes) {
    switch (sizes) {
      case shape::small:
      case shape::giant: return between(50, 1024);
      case shape::lognormal: return 64 + 2048 * std::exp(1.3 * normal_(random_));
      case shape::bimodal: return between(0, 1) < 0.9 ? between(256, 2048) : between(33'000, 48'000);
      case shape::loguniform: return 256 * std::pow(256.0, between(0, 1));
      case shape::zipf: return zipf_step * (zipf_(random_) + 1);
      case shape::trimodal: return trimodal_bytes();
      case shape::equal: break;
    }
    return 12'000;
  }

 private:
  static constexpr double zipf_step = 256;
  static constexpr std::size_t zipf_ranks = most_table_bytes / zipf_step;

  double trimodal_bytes() {
    const double mode = between(0, 1);
    return mode < 0.7 ? between(256, 1024) : mode < 0.95 ? between(6'000, 10'000) : between(50'000, 70'000);
  }

  std::mt19937_64 random_;
  std::normal_distribution<> normal_;
  std::discrete_distribution<> zipf_{zipf_ranks, 0.5, zipf_ranks + 0.5, [](double k) { return std::pow(k, -1.5); }};
};

}  // namespace

std::string workload::name() const {
  return count_name(count) + "/" + shape_names.at(static_cast<std::size_t>(sizes)) + "/" +
         cost_names.at(static_cast<std::size_t>(steps));
}

std::vector<table_unit> workload::generate(std::uint64_t seed) const {
  sampler draw(seed);
  const auto giant = sizes == shape::giant ? static_cast<std::uint32_t>(draw.between(0, count)) : count;
  std::vector<table_unit> units(count);
  for (std::uint32_t id = 0; id < count; ++id) {
    const double bytes = id == giant ? most_table_bytes : std::min<double>(draw.bytes(sizes), most_table_bytes);
    const auto words = static_cast<std::uint32_t>(bytes / sizeof(std::uint32_t));
    units[id] = {.id = id,
                 .words = words,
                 .steps = steps == cost::sized ? 64 + words / 4 : static_cast<std::uint32_t>(draw.between(200, 1000)),
                 .body = steps == cost::compute ? body_kind::compute : body_kind::walk};
  }
  return units;
}

std::vector<workload> standard_workloads() {
  std::vector<workload> all;
  for (const std::uint32_t count : counts) {
    for (const shape sizes : standard_shapes) {
      for (const cost steps : {cost::flat, cost::sized}) all.push_back({count, sizes, steps});
    }
  }
  return all;
}

std::vector<workload> extra_workloads() {
  std::vector<workload> all;
  for (const std::uint32_t count : counts) {
    for (const shape sizes : extra_shapes) {
      for (const cost steps : {cost::flat, cost::sized}) all.push_back({count, sizes, steps});
    }
    for (const shape sizes : standard_shapes) all.push_back({count, sizes, cost::compute});
  }
  return all;
}

std::string count_name(std::uint32_t count) {
  if (count % 1'000'000 == 0) return std::to_string(count / 1'000'000) + "M";
  if (count % 1'000 == 0) return std::to_string(count / 1'000) + "k";
  return std::to_string(count);
}

}  // namespace warploom::bench
