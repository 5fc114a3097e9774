// warploom-spgemm: multiplies two sparse matrices, one work unit a row.

#include <cstdint>
#include <iomanip>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "common/command_line.hpp"
#include "common/output_file.hpp"
#include "common/runtime_support.hpp"
#include "common/timing.hpp"
#include "io/matrix_market.hpp"
#include "spgemm/cusparse_product.hpp"
#include "spgemm/input/demo_matrix.hpp"
#include "spgemm/input/factors.hpp"
#include "spgemm/reference.hpp"
#include "spgemm/sparse_product.hpp"

namespace warploom::spgemm {
namespace {

struct arguments {
  app::common_options common;
  std::string a_path;
  std::string b_path;
  bool transpose_b = false;
  int rows = 10'000;
  std::uint64_t seed = 1;
};

factors load_factors(const arguments& args) {
  const io::coordinate_matrix a =
      args.a_path.empty() ? demo_matrix(args.rows, args.seed) : io::read_matrix_market(args.a_path);
  const bool b_is_a = args.b_path.empty() || args.b_path == args.a_path;
  if (b_is_a && !args.transpose_b) return make_factors(a, a);
  io::coordinate_matrix b = b_is_a ? a : io::read_matrix_market(args.b_path);
  if (args.transpose_b) b = transpose(std::move(b));
  return make_factors(a, b);
}

void print_summary(const io::csr_matrix& c, const factors& input) {
  const matrix_norms norms = norms_of(c);
  std::cerr << "C is " << input.rows.size << " x " << input.columns.size << " with " << c.entries() << " entries, from "
            << count_products(input.a, input.b()) << " products\n"
            << std::setprecision(13) << "Sum " << norms.sum << ", Frobenius norm " << norms.frobenius << '\n';
}

void compare(sparse_product& product, const io::csr_matrix& a, const io::csr_matrix& b,
             const reference_product& reference) {
  io::csr_matrix c;
  const auto matches_reference = [&] {
    c = product.result();
    return !reference.difference(c, reference.matrix());
  };
  const app::contestant ours{.run = [&] { product.compute(); }, .agrees = matches_reference};
  const char* title = "C = A * B, from matrices in device memory to C in device memory";
  app::comparison table = app::start_comparison(title, product, ours);
  try {
    cusparse_product rival(a, b);
    const auto matches_ours = [&] {
      const auto difference = reference.difference(rival.result(), c);
      if (difference) std::cerr << "cuSPARSE disagrees: " << *difference << '\n';
      return !difference;
    };
    table.time("cuSPARSE", {.run = [&] { rival.compute(); }, .agrees = matches_ours});
  } catch (const cusparse_refusal& refusal) {
    table.add_skipped("cuSPARSE", refusal.what());
  }
  table.report(std::cerr);
}

void run(const arguments& args) {
  const backend where = app::choose_backend(args.common);
  const bool built_in = args.a_path.empty();
  // A demonstration or a comparison prints its summary, and writes the matrix only on request.
  std::optional<app::output_file> output;
  if (!args.common.output.empty() || !(built_in || args.common.compare)) output.emplace(args.common.output);

  const factors input = load_factors(args);
  const io::csr_matrix& a = input.a;
  const io::csr_matrix& b = input.b();

  sparse_product product(where, a, b);
  app::announce_backend(product.info());
  product.compute();
  const io::csr_matrix c = product.result();
  print_summary(c, input);

  if (built_in || args.common.compare) {
    const reference_product reference(a, b);
    if (const auto difference = reference.difference(c, reference.matrix())) {
      throw std::runtime_error("the product differs from the reference: " + *difference);
    }
    std::cerr << "Every entry matches the reference\n";
    if (args.common.compare) compare(product, a, b, reference);
  }
  if (output) {
    io::write_matrix_market(output->stream(), c, input.rows, input.columns);
    output->commit();
  }
}

}  // namespace
}  // namespace warploom::spgemm

int main(int argc, char** argv) {
  using namespace warploom;
  spgemm::arguments args;
  app::command_line line("warploom-spgemm", "Multiplies two sparse matrices: C = A * B in double precision.",
                         args.common);
  line.option("A", args.a_path, "Matrix Market file, plain or gzip; - is standard input (default: a built-in matrix)");
  line.option("B", args.b_path, "Matrix Market file (default: A)");
  line.flag("--transpose-b", args.transpose_b, "Multiply by the transpose of B");
  line.option("--rows", args.rows, "Rows of the built-in matrix", 1, 10'000'000);
  line.option("--seed", args.seed, "Seed of the built-in matrix");
  return line.run(argc, argv, [&] {
    if (line.given("A") && (line.given("--rows") || line.given("--seed"))) {
      throw app::usage_error("--rows and --seed describe the built-in matrix, and do not apply to a file");
    }
    if ((line.given("A") && args.a_path.empty()) || (line.given("B") && args.b_path.empty())) {
      throw app::usage_error("a file name is empty");
    }
    spgemm::run(args);
  });
}
