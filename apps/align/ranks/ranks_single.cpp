// For builds without MPI, where a job is one process.
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "align/ranks/ranks.hpp"
#include "io/input/read_text.hpp"

namespace warploom::align {

ranks join_job() {
  // Otherwise every rank would do all the work, and write all the output.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* const size = std::getenv(name);
    if (size != nullptr && std::string_view(size) != "1") {
      throw std::runtime_error("started with several ranks, but built without MPI; install Open MPI and build again");
    }
  }
  return {};
}

std::string read_on_first_rank(const std::string& path) { return io::read_text(path); }

void sum_on_first_rank(std::vector<std::int64_t>& /*values*/) {}

std::vector<std::int64_t> interleave_on_first_rank(std::vector<std::int64_t> values, std::size_t /*total*/) {
  return values;
}

void leave_job(int /*exit_code*/) noexcept {}

}  // namespace warploom::align
