#include "io/sequences.hpp"

#include "io/fields.hpp"
#include "io/input/read_text.hpp"

namespace warploom::io {
namespace {

constexpr std::string_view comment_marks = "#;";

sequence start_record(const line_reader& lines) {
  std::string_view header = lines.line().substr(1);
  const std::string_view id = take_word(header);
  if (id.empty()) lines.fail("the record has no id");
  return {.id = std::string(id)};
}

const char* advice_for(char stray) {
  switch (stray) {
    case '-': return "; remove the gaps of an alignment first";
    case '.': return "; it may be a stop codon (write *), an unknown base (write N) or a gap (remove the gaps)";
    case '>':
    case '@': return "; a header must start its own line, after a whole record";
    default: return "";
  }
}

void append_letters(const line_reader& lines, sequence& record) {
  for (const char c : lines.line()) {
    if (is_letter(c) || c == '*') {
      record.letters += to_upper(c);
    } else if (!is_space(c)) {
      lines.fail(quote({&c, 1}) + " in the sequence of " + quote(record.id) + " is not a letter" + advice_for(c));
    }
  }
}

/// A final * marks the stop codon of a translation. It is no residue.
void drop_final_stops(sequence& record) {
  while (record.letters.ends_with('*')) record.letters.pop_back();
}

std::vector<sequence> parse_fasta(line_reader& lines) {
  std::vector<sequence> records;
  do {
    if (lines.line().front() == '>') {
      records.push_back(start_record(lines));
    } else {
      append_letters(lines, records.back());
    }
  } while (lines.next(comment_marks));
  for (sequence& record : records) drop_final_stops(record);
  return records;
}

/// Qualities may start with @, + or #, and may be wrapped, so only their count tells where they end.
sequence parse_fastq_record(line_reader& lines) {
  if (lines.line().front() != '@') lines.fail("expected a FASTQ header (@), found " + quote(lines.line()));
  sequence record = start_record(lines);
  const auto advance = [&] {
    if (!lines.next()) lines.fail("the file is truncated inside the record " + quote(record.id));
  };

  for (advance(); lines.line().front() != '+'; advance()) append_letters(lines, record);
  const std::size_t with_stops = record.letters.size();
  drop_final_stops(record);

  std::size_t qualities = 0;
  for (; qualities < record.letters.size(); qualities += lines.line().size()) advance();
  if (qualities > with_stops) {
    lines.fail("the qualities of " + quote(record.id) + " do not match its " + std::to_string(with_stops) + " letters");
  }
  return record;
}

}  // namespace

std::vector<sequence> read_sequences(const std::string& path) {
  return parse_sequences(read_text(path), input_name(path));
}

std::vector<sequence> parse_sequences(std::string_view text, const std::string& name) {
  line_reader lines(text, name);
  if (!lines.next(comment_marks)) lines.fail_file("the file is empty: it has no sequences");

  std::vector<sequence> records;
  if (lines.line().front() == '>') {
    records = parse_fasta(lines);
    const bool ends_mid_line = !text.ends_with('\n') && !text.ends_with('\r');
    if (lines.line().front() == '>' && ends_mid_line) lines.fail("the file is truncated inside a header");
  } else if (lines.line().front() == '@') {
    do {
      records.push_back(parse_fastq_record(lines));
    } while (lines.next(comment_marks));
  } else {
    lines.fail("expected a FASTA (>) or FASTQ (@) header, found " + quote(lines.line()));
  }
  return records;
}

}  // namespace warploom::io
