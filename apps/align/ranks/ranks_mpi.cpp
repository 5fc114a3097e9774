// MPI's default error handler ends the job, so no call here returns a failure.
#include <mpi.h>

#include <algorithm>
#include <cstdlib>

#include "align/ranks/ranks.hpp"
#include "io/input/read_text.hpp"

namespace warploom::align {
namespace {

constexpr std::size_t piece = std::size_t{1} << 24;  // MPI counts in int

/// On its own, MPI_Init starts a daemon, which takes longer than most runs.
bool started_by_launcher() {
  return std::ranges::any_of(std::initializer_list<const char*>{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

bool joined() {
  int initialised = 0;
  MPI_Initialized(&initialised);
  return initialised != 0;
}

}  // namespace

ranks join_job() {
  ranks job;
  if (!started_by_launcher()) return job;
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job.count);

  MPI_Comm this_machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, job.rank, MPI_INFO_NULL, &this_machine);
  MPI_Comm_rank(this_machine, &job.local_rank);
  MPI_Comm_free(&this_machine);
  return job;
}

std::string read_on_first_rank(const std::string& path) {
  if (!joined()) return io::read_text(path);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::string text = rank == 0 ? io::read_text(path) : std::string();
  std::uint64_t size = text.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  text.resize(size);
  for (std::size_t first = 0; first < text.size(); first += piece) {
    const int count = static_cast<int>(std::min(piece, text.size() - first));
    MPI_Bcast(&text[first], count, MPI_CHAR, 0, MPI_COMM_WORLD);
  }
  return text;
}

void sum_on_first_rank(std::vector<std::int64_t>& values) {
  if (!joined()) return;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (std::size_t first = 0; first < values.size(); first += piece) {
    const int count = static_cast<int>(std::min(piece, values.size() - first));
    MPI_Reduce(rank == 0 ? MPI_IN_PLACE : &values[first], rank == 0 ? &values[first] : nullptr, count, MPI_INT64_T,
               MPI_SUM, 0, MPI_COMM_WORLD);
  }
}

std::vector<std::int64_t> interleave_on_first_rank(std::vector<std::int64_t> values, std::size_t total) {
  if (!joined()) return values;
  int rank = 0;
  int count = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  const int each = static_cast<int>((total + count - 1) / count);
  values.resize(each);
  std::vector<std::int64_t> by_rank(rank == 0 ? values.size() * count : 0);
  MPI_Gather(values.data(), each, MPI_INT64_T, by_rank.data(), each, MPI_INT64_T, 0, MPI_COMM_WORLD);
  if (rank != 0) return {};

  std::vector<std::int64_t> interleaved(total);
  for (std::size_t i = 0; i < total; ++i) interleaved[i] = by_rank[i % count * each + i / count];
  return interleaved;
}

void leave_job(int exit_code) noexcept {
  if (!joined()) return;
  if (exit_code != 0) MPI_Abort(MPI_COMM_WORLD, exit_code);
  MPI_Finalize();
}

}  // namespace warploom::align
