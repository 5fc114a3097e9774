// The ways to solve. Each analyses the matrix once, and returns a function that solves and waits.
#pragma once

#include <functional>

#include <warploom/warploom.hpp>

#include "solve/system.hpp"

namespace solve {

using solver = std::function<void()>;

warploom::runtime_handle make_runtime(warploom::backend where);

/// A unit for each row, and an edge for each entry below the diagonal.
solver solve_as_graph(warploom::runtime_handle& handle, const warploom::io::csr_matrix& lower, system_arrays arrays);

/// A CUDA graph with a kernel for each level of rows.
solver solve_by_levels(const warploom::io::csr_matrix& lower, system_arrays arrays);

/// One kernel, whose warps take the rows level by level, and spin on a flag for each result that they need.
solver solve_by_spinning(const warploom::io::csr_matrix& lower, system_arrays arrays);

solver solve_with_cusparse(const warploom::io::csr_matrix& lower, system_arrays arrays);

}  // namespace solve
