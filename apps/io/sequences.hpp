#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/line_reader.hpp"

namespace warploom::io {

struct sequence {
  std::string id;       ///< the first word of the header
  std::string letters;  ///< A to Z, and * except at the end; may be empty

  bool operator==(const sequence&) const = default;
};

/// Reads the records, at least one, of a FASTA or FASTQ file, plain or gzip. Throws input_error.
std::vector<sequence> read_sequences(const std::string& path);

/// The same from text in memory. `name` is for messages.
std::vector<sequence> parse_sequences(std::string_view text, const std::string& name);

}  // namespace warploom::io
