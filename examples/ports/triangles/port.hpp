// A graph's triangles, each counted at its vertex of the highest degree.
#pragma once

#include "contest.hpp"

namespace ports::triangles {

/// Each edge is listed once, at its end of the higher degree. A row is a vertex and its list, or a part of its work.
struct arguments {
  const std::uint32_t* offsets;
  const std::uint32_t* neighbours;
  std::uint32_t* counts;  ///< for each row
};

void launch(arguments on, const launch_request& request);
replay plan(arguments on, std::span<const row> rows);

}  // namespace ports::triangles
