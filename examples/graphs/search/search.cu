// A breadth-first search that never returns to the host.
//
// A level is a `spawn_n` with a thread for each of its vertices, and its continuation starts the next. A thread whose
// vertex has many edges would hold up its whole level, so it spawns a unit for them, with as many warps as they need.
#include <warploom/warploom.cuh>

#include <array>

#include "search/search.hpp"

namespace search {
namespace {

/// Positions in the queue, or among the edges.
struct stretch {
  std::int32_t begin;
  std::int32_t end;

  __host__ __device__ std::int32_t size() const { return end - begin; }
};

/// What the units of one level share.
struct level {
  const std::int32_t* offsets;
  const std::int32_t* neighbours;
  std::int32_t* depths;
  std::int32_t* queue;  ///< the vertices that have been reached, level after level
  std::int32_t* queued;
  std::int32_t depth;
  stretch vertices;

  __host__ __device__ void follow(std::int32_t edge) const {
    const std::int32_t vertex = neighbours[edge];
    if (warploom::atomic_cas(depths + vertex, unreached, depth + 1) != unreached) return;
    queue[warploom::atomic_add(queued, 1)] = vertex;
  }
};

struct follow_edges {
  using unit = stretch;
  static constexpr bool portable = true;
  level now;

  __host__ __device__ warploom::demand needs(stretch edges) const {
    return {.warps = edges.size() > 4096 ? 16 : edges.size() > 256 ? 4 : 1};
  }

  __host__ __device__ void operator()(warploom::group& g, stretch edges) const {
    for (std::int64_t edge = edges.begin + g.thread_rank(); edge < edges.end; edge += g.num_threads()) {
      now.follow(static_cast<std::int32_t>(edge));
    }
  }
};

struct visit_vertices {
  using unit = std::int32_t;  ///< which 32 of the level's
  static constexpr bool portable = true;
  static constexpr std::int32_t few_edges = 16;
  level now;

  __host__ __device__ warploom::demand needs(unit /*index*/) const { return {}; }

  __host__ __device__ void operator()(warploom::group& g, unit index, auto& next) const {
    const std::int32_t place = now.vertices.begin + index * 32 + static_cast<std::int32_t>(g.thread_rank());
    stretch edges{};
    if (place < now.vertices.end) edges = {now.offsets[now.queue[place]], now.offsets[now.queue[place] + 1]};
    const bool has_many = edges.size() > few_edges;
    next.spawn_each(has_many, follow_edges{now}, edges);
    for (std::int32_t edge = edges.begin; !has_many && edge < edges.end; ++edge) now.follow(edge);
  }
};

struct start_level {
  using unit = std::int32_t;  ///< its depth
  static constexpr bool portable = true;
  level last;

  __host__ __device__ warploom::demand needs(unit /*depth*/) const { return {}; }

  /// It runs after all of the last level, with what that has spawned.
  __host__ __device__ void operator()(warploom::group& /*g*/, unit depth, auto& next) const {
    level now = last;
    now.depth = depth;
    now.vertices = {last.vertices.end, *last.queued};
    if (now.vertices.size() == 0) return;
    next.spawn_n(visit_vertices{now}, (now.vertices.size() + 31) / 32, start_level{now}, depth + 1);
  }
};

}  // namespace

std::vector<std::int32_t> find_depths(warploom::backend where, const warploom::io::csr_matrix& graph,
                                      std::int32_t source) {
  warploom::runtime<start_level, visit_vertices, follow_edges> rt({.backend = where});
  std::vector<std::int32_t> known(graph.rows, unreached);
  known[source] = 0;
  const auto offsets = rt.make_buffer(graph.row_offsets);
  const auto neighbours = rt.make_buffer(graph.column_indices);
  const auto depths = rt.make_buffer(known);
  const auto queue = rt.make_buffer(std::vector(graph.rows, source));
  const auto queued = rt.make_buffer(std::array{1});
  const level none{offsets.data(), neighbours.data(), depths.data(), queue.data(), queued.data()};
  rt.submit_n(start_level{none}, 1).wait();
  return depths.to_host();
}

}  // namespace search
