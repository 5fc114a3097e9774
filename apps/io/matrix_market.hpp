#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "io/csr_matrix.hpp"
#include "io/line_reader.hpp"

namespace warploom::io {

/// Reads a Matrix Market file, plain or gzip: coordinate or array; real, integer or pattern; general, symmetric or
/// skew-symmetric. Symmetry is expanded. A coordinate file's duplicates and explicit zeros are kept;
/// an array's zeros are not entries. Throws input_error.
coordinate_matrix read_matrix_market(const std::string& path);

/// The same from text in memory. `name` is for messages.
coordinate_matrix parse_matrix_market(std::string_view text, const std::string& name);

/// Writes "coordinate real general", with the fewest digits that read back as the same values. The axes say
/// where the rows and columns of `matrix` lie in the one that is written.
void write_matrix_market(std::ostream& out, const csr_matrix& matrix, const axis& rows, const axis& columns);

}  // namespace warploom::io
