#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warploom::align {

/// This process's place in an MPI job. Started without mpirun, it is rank 0 of 1, and MPI is never initialised.
/// ranks_mpi.cpp and ranks_single.cpp implement it, for builds with and without MPI.
struct ranks {
  int rank = 0;
  int count = 1;
  int local_rank = 0;  ///< among the ranks on this machine
};

/// Call once, first. Throws if this build cannot take part in the job that started it.
ranks join_job();

/// io::read_text on rank 0, whose text all ranks return: mpirun gives the others no standard input, and a pipe can be
/// read only once. Every rank must call it.
std::string read_on_first_rank(const std::string& path);

/// Leaves on rank 0 the sum of all ranks' `values`. Every rank must call it.
void sum_on_first_rank(std::vector<std::int64_t>& values);

/// Returns on rank 0 the first of each rank's `values`, then the second of each, and so on: `total`
/// in all. The other ranks get none. Every rank must call it.
std::vector<std::int64_t> interleave_on_first_rank(std::vector<std::int64_t> values, std::size_t total);

/// Call once, last. An exit code other than zero ends the other ranks too.
void leave_job(int exit_code) noexcept;

}  // namespace warploom::align
