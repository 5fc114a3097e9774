#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warploom::bench {

/// What a unit does with its table after filling it.
enum class body_kind : std::uint32_t {
  walk,     ///< each step is a dependent read of the table
  compute,  ///< each step is arithmetic in registers
};

struct alignas(16) table_unit {
  std::uint32_t id;     ///< where its checksum goes
  std::uint32_t words;  ///< the size of its table, at least 1
  std::uint32_t steps;
  body_kind body;

  friend bool operator==(const table_unit&, const table_unit&) = default;
};

/// No table is larger, so that every workload runs on every supported GPU.
inline constexpr std::uint32_t most_table_bytes = 96 * 1024;

/// How the tables' sizes are distributed, in bytes.
enum class shape {
  small,       ///< uniform, 50 to 1,024
  lognormal,   ///< 64 + 2048 exp(1.3 N(0,1))
  bimodal,     ///< 90% 256 to 2,048; 10% 33,000 to 48,000
  loguniform,  ///< 256 to 65,536
  zipf,        ///< 256 k, with a chance proportional to k^-1.5
  trimodal,    ///< 70% 256 to 1,024; 25% 6,000 to 10,000; 5% 50,000 to 70,000
  equal,       ///< 12,000
  giant,       ///< like `small`, but for one unit of the largest size
};

enum class cost {
  flat,     ///< a walk of 200 to 1,000 steps, whatever the size
  sized,    ///< a walk of 64 + words / 4 steps
  compute,  ///< 200 to 1,000 steps of arithmetic
};

struct workload {
  std::uint32_t count;
  shape sizes;
  cost steps;

  /// Such as "10k/lognormal/flat".
  [[nodiscard]] std::string name() const;
  /// Unit i has id i. The same seed gives the same units.
  [[nodiscard]] std::vector<table_unit> generate(std::uint64_t seed) const;
};

/// The sixteen workloads that the headline figures are means of.
std::vector<workload> standard_workloads();

/// Other shapes and the compute-bound body, which show whether a gain is more than a fit to those sixteen.
std::vector<workload> extra_workloads();

/// Such as "100", "10k" or "1M".
std::string count_name(std::uint32_t count);

}  // namespace warploom::bench
