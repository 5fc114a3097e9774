#pragma once

#include <iosfwd>
#include <string>

#include "bench/picture/timeline.hpp"
#include "bench/report/result.hpp"

namespace warploom::bench {

/// One workload on Warploom and as a max-size launch.
struct arena_views {
  std::string workload;
  std::uint32_t sm_bytes;
  timeline warploom;
  timeline max_size;
};

/// Runs a workload once more on each side, and records where and when its units run.
arena_views record_arenas(std::uint64_t seed, bool cost_hint);

/// An SVG of the two arenas on one time scale, above a chart of whichever standard packing cases `results` holds.
void draw_picture(const arena_views& arenas, const report& results, std::ostream& out);

}  // namespace warploom::bench
