// A bitonic sorting network over keys that a warp, or a narrow unit, holds in registers.
//
// Lane l holds positions [l * Keys, (l + 1) * Keys), so most comparisons stay inside a lane. Each merge starts by
// comparing mirrored positions, which lets every comparison put the smaller key first.
#pragma once

#include <warploom/device/task/warp.cuh>

namespace warploom::detail {

/// The `Keys` keys of one lane. `Keys` is a power of two.
template <class Key, unsigned Keys>
struct lane_keys {
  Key at[Keys];

  /// Sorts the keys of all lanes of `w`, a `warp` or `narrow_lanes`. Collective.
  WARPLOOM_FN void sort(auto w) {
    sort_runs<Keys>();
    for (unsigned lanes = 2; lanes <= w.size(); lanes *= 2) {
      exchange<Keys - 1>(w, lanes - 1, (w.thread_rank() & (lanes / 2)) == 0);
      for (unsigned step = lanes / 4; step > 0; step /= 2) exchange<0>(w, step, (w.thread_rank() & step) == 0);
      finish_merge<Keys / 2>();
    }
  }

 private:
  /// Sorts each run of `Length` keys in this lane.
  template <unsigned Length>
  WARPLOOM_FN void sort_runs() {
    if constexpr (Length > 1) {
      sort_runs<Length / 2>();
      order_pairs<Length - 1>();
      finish_merge<Length / 4>();
    }
  }

  template <unsigned Step>
  WARPLOOM_FN void finish_merge() {
    if constexpr (Step > 0) {
      order_pairs<Step>();
      finish_merge<Step / 2>();
    }
  }

  /// Orders key i and key i ^ Mask, for every i.
  template <unsigned Mask>
  WARPLOOM_FN void order_pairs() {
    for (unsigned i = 0; i < Keys; ++i) {
      if (i > (i ^ Mask)) continue;
      const Key first = smaller(at[i], at[i ^ Mask]);
      at[i ^ Mask] = larger(at[i], at[i ^ Mask]);
      at[i] = first;
    }
  }

  /// Orders key i of this lane and key i ^ Mask of lane ^ `lane_mask`, for every i.
  template <unsigned Mask>
  WARPLOOM_FN void exchange(auto w, unsigned lane_mask, bool keep_smaller) {
    Key theirs[Keys];
    for (unsigned i = 0; i < Keys; ++i) theirs[i] = w.shfl_xor(at[i ^ Mask], lane_mask);
    // Two instructions a key; choosing between a minimum and a maximum compiles to three.
    for (unsigned i = 0; i < Keys; ++i) at[i] = (theirs[i] < at[i]) == keep_smaller ? theirs[i] : at[i];
  }
};

}  // namespace warploom::detail
