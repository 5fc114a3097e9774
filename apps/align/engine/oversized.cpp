#include "align/engine/oversized.hpp"

#include <algorithm>
#include <stdexcept>

namespace warploom::align {

void refuse_oversized(std::span<const pair_unit> units, const runtime_info& info, const workload& work,
                      std::span<const io::sequence_pair> pairs) {
  const std::size_t limit = std::max<std::size_t>(info.max_shared_bytes, info.max_spill_bytes);
  for (const pair_unit& unit : units) {
    if (unit.shared_bytes <= limit) continue;
    throw std::runtime_error("aligning " + work.query(pairs[unit.index]).id + " with " +
                             work.target(pairs[unit.index]).id + " needs " + std::to_string(unit.shared_bytes) +
                             " bytes of working memory, and the limit is " + std::to_string(limit));
  }
}

}  // namespace warploom::align
