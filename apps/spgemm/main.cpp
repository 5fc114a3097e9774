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
#include "spgemm/input/factors.hpp"
#include "spgemm/input/generators.hpp"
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
  int stencil = 0;
  int side = 100;
  int rmat = 0;
  int edges = 4;
  std::uint64_t seed = 1;
};

io::coordinate_matrix load_a(const arguments& args) {
  if (!args.a_path.empty()) return io::read_matrix_market(args.a_path);
  if (args.stencil != 0) return stencil_matrix(args.stencil, args.side);
  if (args.rmat != 0) return rmat_matrix(args.rmat, args.edges, args.seed);
  return demo_matrix(args.rows, args.seed);
}

/// Each source of A takes only its own options.
void check_source(const app::command_line& line, const arguments& args) {
  if (line.given("A")) {
    line.refuse({"--rows", "--seed", "--stencil", "--side", "--rmat", "--edges"}, "does not apply to a file");
  }
  if (line.given("--stencil")) line.refuse({"--rows", "--seed", "--rmat", "--edges"}, "does not apply to a stencil");
  if (line.given("--rmat")) line.refuse({"--rows", "--side"}, "does not apply to an R-MAT graph");
  if (!line.given("--stencil")) line.refuse({"--side"}, "needs --stencil");
  if (!line.given("--rmat")) line.refuse({"--edges"}, "needs --rmat");
  if (line.given("--stencil") && !is_stencil(args.stencil)) throw app::usage_error("--stencil is 3, 5, 7, 9 or 27");
}

factors load_factors(const arguments& args) {
  const io::coordinate_matrix a = load_a(args);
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
  std::optional<app::output_file> output = app::open_output(args.common.output, built_in || args.common.compare);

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
  line.option("--stencil", args.stencil, "A is a stencil of 3 (line), 5 or 9 (square), 7 or 27 (cube) points");
  line.option("--side", args.side, "Nodes along each axis of the stencil's grid", 1, INT32_MAX);
  line.option("--rmat", args.rmat, "A is an R-MAT graph of this scale, from 1 to 30", 1, 30);
  line.option("--edges", args.edges, "Edges for each vertex of the R-MAT graph", 1, INT32_MAX);
  line.option("--seed", args.seed, "Seed of the built-in matrix or the R-MAT graph");
  return line.run(argc, argv, [&] {
    spgemm::check_source(line, args);
    if ((line.given("A") && args.a_path.empty()) || (line.given("B") && args.b_path.empty())) {
      throw app::usage_error("a file name is empty");
    }
    spgemm::run(args);
  });
}
