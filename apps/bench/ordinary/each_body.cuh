// From the name of a body to its code.
#pragma once

#include "bench/ordinary/held_out_bodies.cuh"

namespace warploom::bench {

/// Calls `use` with the type of `body`.
template <class Use>
auto with_body(row_body body, const Use& use) {
  switch (body) {
    case row_body::reverse: return use(reverse_body{});
    case row_body::gather: return use(gather_body{});
    case row_body::lookup: return use(lookup_body{});
    case row_body::distinct: return use(distinct_body{});
    case row_body::relax: return use(relax_body{});
    case row_body::filter: return use(filter_body{});
    case row_body::intersect: return use(intersect_body{});
    case row_body::group_by: return use(group_by_body{});
    case row_body::softmax: return use(softmax_body{});
    case row_body::scan: return use(scan_body{});
    case row_body::roots: return use(roots_body{});
    case row_body::moments: break;
  }
  return use(moments_body{});
}

}  // namespace warploom::bench
