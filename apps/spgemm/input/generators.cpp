#include "spgemm/input/generators.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace warploom::spgemm {
namespace {

struct stencil {
  int points;
  int axes;
  bool has_diagonals;
};

constexpr std::array<stencil, 5> stencils{{{3, 1, false}, {5, 2, false}, {9, 2, true}, {7, 3, false}, {27, 3, true}}};

std::vector<io::matrix_entry> room_for(double entries) {
  if (entries > INT32_MAX)
    throw std::length_error("the matrix would have over " + std::to_string(INT32_MAX) + " entries");
  std::vector<io::matrix_entry> room;
  room.reserve(static_cast<std::size_t>(entries));
  return room;
}

/// The node that lies a step of -1, 0 or 1 away along each axis, as the base-3 digits of `steps` say. Or -1.
std::int32_t neighbour(const stencil& shape, std::int32_t side, std::int32_t node, int steps) {
  std::int64_t found = 0;
  std::int64_t stride = 1;
  int moves = 0;
  for (int axis = 0; axis < shape.axes; ++axis, steps /= 3, node /= side, stride *= side) {
    const std::int32_t place = node % side + steps % 3 - 1;
    if (place < 0 || place >= side) return -1;
    found += place * stride;
    moves += steps % 3 != 1 ? 1 : 0;
  }
  return moves <= 1 || shape.has_diagonals ? static_cast<std::int32_t>(found) : -1;
}

}  // namespace

io::coordinate_matrix demo_matrix(std::int32_t rows, std::uint64_t seed) {
  constexpr int links_per_row = 4;
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> weight(-1, 1);
  std::vector<io::matrix_entry> entries;
  for (std::int32_t row = 0; row < rows; ++row) {
    entries.push_back({row, row, weight(random)});
    // Preferential attachment: the row of a random entry is likely to be a long one.
    const std::size_t earlier = entries.size();
    for (int link = 0; link < links_per_row; ++link) {
      const std::int32_t other = entries[random() % earlier].row;
      entries.push_back({row, other, weight(random)});
      entries.push_back({other, row, weight(random)});
    }
  }
  return {rows, rows, std::move(entries)};
}

bool is_stencil(int points) { return std::ranges::count(stencils, points, &stencil::points) != 0; }

io::coordinate_matrix stencil_matrix(int points, std::int32_t side) {
  if (!is_stencil(points)) throw std::invalid_argument("there is no stencil of " + std::to_string(points) + " points");
  const stencil& shape = *std::ranges::find(stencils, points, &stencil::points);
  std::vector<io::matrix_entry> entries = room_for(std::pow(side, shape.axes) * points);
  const auto nodes = static_cast<std::int32_t>(std::lround(std::pow(side, shape.axes)));
  const auto all_steps = std::lround(std::pow(3, shape.axes));
  for (std::int32_t node = 0; node < nodes; ++node) {
    for (int steps = 0; steps < all_steps; ++steps) {
      const std::int32_t other = neighbour(shape, side, node, steps);
      if (other >= 0) entries.push_back({node, other, other == node ? points - 1.0 : -1.0});
    }
  }
  return {nodes, nodes, std::move(entries)};
}

io::coordinate_matrix rmat_matrix(int scale, int edges_a_vertex, std::uint64_t seed) {
  std::vector<io::matrix_entry> entries = room_for(std::ldexp(edges_a_vertex, scale));
  const std::int32_t vertices = 1 << scale;
  std::mt19937_64 random(seed);
  std::discrete_distribution<int> quadrants{57, 19, 19, 5};
  for (std::int32_t edge = 0; edge < vertices * edges_a_vertex; ++edge) {
    io::matrix_entry entry{0, 0, 1};
    for (int level = 0; level < scale; ++level) {
      const int quadrant = quadrants(random);
      entry.row = 2 * entry.row + quadrant / 2;
      entry.column = 2 * entry.column + quadrant % 2;
    }
    entries.push_back(entry);
  }
  return {vertices, vertices, std::move(entries)};
}

}  // namespace warploom::spgemm
