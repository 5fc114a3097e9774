// warploom-sort: sorts the segments of a ragged array, one work unit a segment, or many for a giant.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "common/output_file.hpp"
#include "common/runtime_support.hpp"
#include "common/timing.hpp"
#include "io/sequences.hpp"
#include "sort/cub_sorter.hpp"
#include "sort/key_file.hpp"
#include "sort/ragged_array.hpp"
#include "sort/segment_sorter.hpp"
#include "sort/shapes.hpp"

namespace warploom::sort {
namespace {

struct arguments {
  app::common_options common;
  std::optional<std::string> sequences_path;
  std::optional<std::string> keys_path;
  shape_options shape;
  std::uint64_t seed = 1;
  unsigned warps = 0;
};

std::vector<std::uint64_t> segment_lengths(const arguments& args) {
  if (!args.sequences_path) return generate_lengths(args.shape, args.seed);
  std::vector<std::uint64_t> lengths;
  for (const io::sequence& record : io::read_sequences(*args.sequences_path)) lengths.push_back(record.letters.size());
  return lengths;
}

ragged_array load_keys(const arguments& args) {
  if (args.keys_path) return read_segments(*args.keys_path);
  // A seed of their own keeps the keys independent of the lengths.
  return random_keys(segment_lengths(args), ~args.seed);
}

void print_summary(const ragged_array& sorted) {
  std::vector<std::int32_t> lengths(sorted.segments());
  for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = sorted.offsets[i + 1] - sorted.offsets[i];
  std::ranges::sort(lengths);
  std::cerr << "Sorted " << sorted.keys.size() << " keys in " << lengths.size() << " segments";
  if (!lengths.empty()) {
    std::cerr << " (shortest " << lengths.front() << ", median " << lengths[lengths.size() / 2] << ", longest "
              << lengths.back() << ")";
  }
  std::cerr << "\nEvery segment matches the reference\n";
}

void compare(segment_sorter& sorter, const ragged_array& input, const ragged_array& expected) {
  const auto sorting_with = [&](auto& method) {
    return app::contestant{.run = [&] { method.sort(); }, .agrees = [&] { return method.result() == expected; }};
  };
  const char* title = "Segmented sort, from keys in device memory to sorted keys in device memory";
  app::comparison table = app::start_comparison(title, sorter, sorting_with(sorter));
  cub_sorter rival(input);
  table.time("cub::DeviceSegmentedSort", sorting_with(rival));
  table.report(std::cerr);
}

void run(const arguments& args) {
  const backend where = app::choose_backend(args.common);
  // Random keys, and those of a comparison, are written only on request.
  std::optional<app::output_file> output = app::open_output(args.common.output, !args.keys_path || args.common.compare);

  const ragged_array input = load_keys(args);
  segment_sorter sorter(where, input, args.warps);
  app::announce_backend(sorter.info());
  sorter.sort();
  const ragged_array sorted = sorter.result();
  if (sorted != sorted_on_host(input)) throw std::runtime_error("the sorted keys differ from the reference");
  print_summary(sorted);

  if (args.common.compare) compare(sorter, input, sorted);
  if (output) {
    write_segments(output->stream(), sorted);
    output->commit();
  }
}

}  // namespace
}  // namespace warploom::sort

int main(int argc, char** argv) {
  using namespace warploom;
  sort::arguments args;
  std::string path;
  std::string keys_path;
  app::command_line line("warploom-sort", "Sorts each segment of a ragged array of 32-bit keys.", args.common);
  line.option("SEQUENCES", path, "FASTA or FASTQ file whose records give the lengths (default: generated lengths)");
  line.option("--keys", keys_path, "File of keys, a line for each segment; - is standard input (default: random keys)");
  line.choice("--shape", args.shape.name, sort::shape_names(), "Distribution of the generated lengths");
  line.option("--segments", args.shape.segments, "Number of generated segments", 1, 100'000'000);
  line.option("--median", args.shape.median, "Median generated length", 1, INT32_MAX);
  line.option("--sigma", args.shape.sigma, "Spread of the lognormal shape", 0, 10);
  line.option("--longest", args.shape.longest, "Longer generated segments are cut to this", 1, INT32_MAX);
  line.option("--seed", args.seed, "Seed of the lengths and the keys");
  line.option("--warps", args.warps, "Warps for every segment; 0 suits them to its length", 0, 32);
  return line.run(argc, argv, [&] {
    if (line.given("SEQUENCES")) args.sequences_path = path;
    if (line.given("--keys")) args.keys_path = keys_path;
    const auto of_lengths = {"--shape", "--segments", "--median", "--sigma", "--longest"};
    if (args.keys_path) {
      const std::string reason = "does not apply to the keys of --keys";
      line.refuse({"SEQUENCES", "--seed"}, reason);
      line.refuse(of_lengths, reason);
    }
    if (args.sequences_path) line.refuse(of_lengths, "does not apply to a file's lengths");
    if (line.given("--median") && args.shape.median > args.shape.longest) {
      throw app::usage_error("--median exceeds --longest, which is " + std::to_string(args.shape.longest));
    }
    sort::run(args);
  });
}
