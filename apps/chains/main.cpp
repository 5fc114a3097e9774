#include <algorithm>
#include <iostream>
#include <optional>

#include "chains/chain_runner.hpp"
#include "chains/compare.hpp"
#include "common/command_line.hpp"
#include "common/output_file.hpp"
#include "common/runtime_support.hpp"

namespace warploom::chains {
namespace {

constexpr std::uint32_t chains_on_the_cpu = 200;
constexpr std::uint32_t most_chains = 10'000'000;
constexpr std::uint32_t checked_bootstraps = 256;

struct settings {
  app::common_options common;
  std::uint32_t chains = 44'000;
  double early_exit = 0;
  std::uint64_t seed = 1;
};

void write_results(std::span<const chain_result> results, std::ostream& out) {
  out << "chain\tcorrelation\tslope\tstandard_error\n";
  for (std::size_t chain = 0; chain < results.size(); ++chain) {
    const chain_result& each = results[chain];
    out << chain << '\t' << each.correlation << '\t' << each.slope << '\t' << each.standard_error << '\n';
  }
}

void run(const settings& chosen, bool chains_given) {
  const backend where = app::choose_backend(chosen.common);
  std::optional<app::output_file> output = app::open_output(chosen.common.output, /*only_on_request=*/true);

  const std::uint32_t chains = where == backend::cpu && !chains_given ? chains_on_the_cpu : chosen.chains;
  const std::vector<float> tiles = generate_tiles(chains, chosen.early_exit, chosen.seed);
  chain_runner runner(where, tiles);
  app::announce_backend(runner.info());
  app::wait_with_progress("chains", {{runner.start(), chains}});
  const std::vector<chain_result> results = runner.results();
  check_results(tiles, results, checked_bootstraps);

  const auto early = std::ranges::count(results, 0.0F, &chain_result::standard_error);
  std::cerr << chains << " chains: " << early << " ended early, and the others spawned "
            << (chains - early) * (replicates + 1) << " units. The results agree with the reference.\n";
  if (chosen.common.compare) compare(runner, tiles, results, std::cerr);
  if (output) {
    write_results(results, output->stream());
    output->commit();
  }
}

}  // namespace
}  // namespace warploom::chains

int main(int argc, char** argv) {
  using namespace warploom;
  chains::settings chosen;
  app::command_line line("warploom-chains", "Runs three-stage chains whose first stage decides on the rest.",
                         chosen.common);
  line.option("--chains", chosen.chains, "How many chains (200 by default on the CPU back end)", 1,
              chains::most_chains);
  line.option("--early-exit", chosen.early_exit, "The fraction of chains that end after the first stage", 0, 1);
  line.option("--seed", chosen.seed, "Seed of the generated tiles");
  return line.run(argc, argv, [&] { chains::run(chosen, line.given("--chains")); });
}
