#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warploom::bench {

inline constexpr const char* warploom_method = "warploom";
/// Warploom with one warp a unit, beside its recommended setting. It is not a rival.
inline constexpr const char* one_warp_method = "one-warp";
/// The same for `submit` with `order_stream`, where `launch` is recommended.
inline constexpr const char* order_stream_method = "order-stream";
/// The rivals of the suites that run rows.
inline constexpr const char* single_method = "single";     ///< one launch, up to 256 threads a unit
inline constexpr const char* wide_method = "single-1024";  ///< the same with up to 1,024
inline constexpr const char* bins_method = "bins";         ///< a launch for each bin
/// These two show what the hardware allows. They do not do the job, so they are nobody's rivals.
inline constexpr const char* estimate_method = "estimate";
inline constexpr const char* ping_pong_method = "ping-pong";

/// One method's time in one case.
struct result {
  std::string name;
  std::string method;
  double p50_us = 0;
  double p99_us = 0;
  bool verified = false;
  std::string variant;             ///< which of the method's settings was fastest, if it has several
  std::uint64_t memory_bytes = 0;  ///< host and device together; only the scaling and graph-plan cases measure it
  double max_us = 0;               ///< the longest run; only the priority case measures it

  friend bool operator==(const result&, const result&) = default;
};

/// Everything that one run of the benchmark measured.
struct report {
  std::string gpu;
  std::string commit;
  std::uint64_t seed = 0;
  bool cost_hint = true;
  std::vector<result> cases;

  friend bool operator==(const report&, const report&) = default;
};

/// The verified result of `method` in the case `name`, or null.
inline const result* find_result(std::span<const result> results, std::string_view name, std::string_view method) {
  for (const result& each : results) {
    if (each.verified && each.name == name && each.method == method) return &each;
  }
  return nullptr;
}

/// The fastest verified rival in the case `name`, or null.
inline const result* best_rival(std::span<const result> results, std::string_view name) {
  const result* best = nullptr;
  for (const result& each : results) {
    const bool ours =
        each.method == warploom_method || each.method == one_warp_method || each.method == order_stream_method;
    const bool rival = !ours && each.method != estimate_method && each.method != ping_pong_method;
    if (rival && each.verified && each.name == name && (best == nullptr || each.p50_us < best->p50_us)) best = &each;
  }
  return best;
}

}  // namespace warploom::bench
