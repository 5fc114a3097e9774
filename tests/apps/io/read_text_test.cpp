#include "io/input/read_text.hpp"

#include <sys/stat.h>

#include <future>
#include <optional>
#include <random>

#include "apps/io/gzip_files.hpp"
#include "apps/io/saved_forms.hpp"
#include "io/input/gzip_decoder.hpp"
#include "io/sequences.hpp"
#include "support/test_files.hpp"

namespace warploom::io {
namespace {

using test::bgzip;
using test::bgzip_block;
using test::gzip;

std::string random_bases(std::size_t count) {
  std::mt19937 random(count);
  std::string bases(count, ' ');
  for (char& base : bases) base = "ACGT"[random() % 4];
  return bases;
}

enum class source { file, pipe };

/// Each test runs on a file and on a pipe, which cannot seek.
class packed_input : public testing::TestWithParam<source> {
 protected:
  void SetUp() override { ASSERT_EQ(GetParam() == source::pipe ? ::mkfifo(path_.c_str(), 0600) : 0, 0); }

  /// What is refused must fit a pipe's buffer, since the writer would be left without a reader.
  std::string read(const std::string& bytes) {
    const auto writer = std::async(std::launch::async, [&] { folder_.write("f", bytes); });
    if (GetParam() == source::file) writer.wait();
    return read_text(path_);
  }

  std::optional<std::string> read_if_accepted(const std::string& bytes) {
    try {
      return read(bytes);
    } catch (const input_error&) {
      return std::nullopt;
    }
  }

  void expect_refusal(const std::string& bytes, const std::string& cause) {
    EXPECT_THAT([&] { read(bytes); }, test::is_refused(path_, cause)) << testing::PrintToString(bytes);
  }

  const std::string text = ">a\nACGTTGCAAGCTAGCTAGGATCGAT\n>b\nGGGATTACA\n";
  const std::string other_text = ">c\nTTGACA\n";

 private:
  test::scratch_folder folder_;
  std::string path_ = folder_.path("f");
};
INSTANTIATE_TEST_SUITE_P(from, packed_input, testing::Values(source::file, source::pipe),
                         [](const auto& each) { return each.param == source::file ? "file" : "pipe"; });

TEST(gzip_files, the_end_block_is_that_of_the_sam_specification) {
  EXPECT_EQ(bgzip(""), std::string("\x1F\x8B\x08\x04\0\0\0\0\0\xFF\x06\0BC\x02\0\x1B\0\x03\0\0\0\0\0\0\0\0\0", 28));
}

TEST_P(packed_input, unpacks_gzip_of_several_members) {
  const std::string first(400'000, 'A');
  EXPECT_EQ(read(gzip(first) + gzip("tail")), first + "tail");
}

TEST_P(packed_input, files_joined_with_cat_read_whole) {
  const std::string bases = random_bases(600'000);
  for (const std::string& first : {gzip(bases), bgzip(bases)}) {
    for (const std::string& second : {gzip(text), bgzip(text, 16)}) {
      EXPECT_EQ(read(first + second), bases + text);
      EXPECT_EQ(read(second + first), text + bases);
    }
  }
  EXPECT_EQ(read(bgzip(text) + bgzip("") + gzip("") + bgzip(other_text)), text + other_text);
}

TEST_P(packed_input, an_empty_file_may_be_packed) {
  for (const std::string& bytes : {std::string(), gzip(""), bgzip("")}) EXPECT_EQ(read(bytes), "");
}

TEST_P(packed_input, other_subfields_neither_make_nor_hide_a_bgzip_block) {
  const std::string subfield("RA\x06\0BC\x02\0\0\0", 10);
  EXPECT_EQ(read(gzip(text, subfield)), text);
  EXPECT_EQ(read(bgzip_block(text, subfield) + bgzip("")), text);
  expect_refusal(bgzip_block(text, subfield), "no end block");
}

TEST_P(packed_input, refuses_a_last_part_that_is_cut_anywhere) {
  for (const std::string& first : {std::string(), gzip(other_text), bgzip(other_text)}) {
    for (const std::string& last : {gzip(text), bgzip(text, 16)}) {
      for (std::size_t size = 1; size < last.size(); ++size) expect_refusal(first + last.substr(0, size), "truncated");
    }
  }
}

TEST_P(packed_input, refuses_bgzip_that_is_cut_anywhere_and_joined_with_gzip) {
  expect_refusal(bgzip_block(text) + gzip(other_text), "where its end block belongs");
  const std::string packed = bgzip(text, 16);
  for (std::size_t size = 1; size < packed.size(); ++size) {
    EXPECT_EQ(read_if_accepted(packed.substr(0, size) + gzip(other_text)), std::nullopt) << size;
  }
}

TEST_P(packed_input, refuses_bgzip_with_a_flip_in_any_byte_that_carries_data) {
  const std::vector<std::string> blocks = {bgzip_block(text), bgzip_block(other_text), bgzip_block("")};
  const std::string packed = blocks[0] + blocks[1] + blocks[2];
  std::size_t start = 0;
  for (const std::string& block : blocks) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      for (const int bits : {1, 2, 4, 8, 16, 32, 64, 128, 255}) {
        std::string damaged = packed;
        damaged[start + at] ^= static_cast<char>(bits);
        const std::optional<std::string> found = read_if_accepted(damaged);
        const bool is_remark = (at >= 4 && at < 10) || (at == 3 && bits == 1);  // MTIME, XFL and OS; FTEXT
        const bool may_be_spare = at == block.size() - 9;                       // deflate need not fill its last byte
        const bool must_read = is_remark || (may_be_spare && found);
        EXPECT_EQ(found, must_read ? std::optional(text + other_text) : std::nullopt) << start + at << " ^ " << bits;
      }
    }
    start += block.size();
  }
}

TEST_P(packed_input, refuses_an_extra_field_that_swallows_a_block) {
  std::string first = bgzip_block(text);
  first[10] += static_cast<char>(first.size());  // XLEN now leads to the next block's data, whose checksum is right
  expect_refusal(first + bgzip(other_text), "damaged");
}

TEST_P(packed_input, refuses_plain_text_beside_gzip_data) {
  for (const std::string& packed : {gzip(text), bgzip(text)}) {
    expect_refusal(packed + other_text, "follows the gzip data, after " + std::to_string(packed.size()) + " bytes");
    expect_refusal(packed + "\n", "follows the gzip data");
    expect_refusal(other_text + packed, "gzip data follows plain text");
    expect_refusal(gzip(packed), "compressed twice");
  }
}

TEST_P(packed_input, zeros_may_pad_only_the_end_of_whole_data) {
  const std::string zeros(512, '\0');
  for (const std::string& packed : {gzip(text), bgzip(text)}) {
    for (const std::size_t count : {1, 512, 300'000}) EXPECT_EQ(read(packed + std::string(count, '\0')), text);
    expect_refusal(packed + zeros + gzip(text), "follows the gzip data");
  }
  expect_refusal(bgzip_block(text) + zeros, "no end block");
}

TEST(gzip_decoder, takes_its_bytes_in_pieces_of_any_size) {
  const std::string packed = bgzip("ACGTTGCA", 3) + gzip("GATTACA") + bgzip("TT") + std::string(3, '\0');
  for (std::size_t piece = 1; piece <= packed.size(); ++piece) {
    gzip_decoder decoder("f");
    std::string text;
    for (std::size_t at = 0; at < packed.size(); at += piece) decoder.unpack(packed.substr(at, piece), text);
    decoder.finish();
    EXPECT_EQ(text, "ACGTTGCAGATTACATT") << piece;
    EXPECT_THAT([&] { decoder.unpack(packed, text); }, test::is_refused("f", "follows the gzip data"));
  }
}

TEST(read_text, finds_gzip_data_that_starts_between_two_reads) {
  test::scratch_folder folder;
  const std::string path = folder.write("f", std::string((1 << 20) - 1, 'A') + gzip("A"));
  EXPECT_THAT([&] { read_text(path); }, test::is_refused(path, "gzip data follows plain text"));
}

TEST(read_text, a_no_break_space_ends_an_id) {
  test::scratch_folder folder;
  EXPECT_EQ(read_sequences(folder.write("f", ">id\xC2\xA0text\nMK\n")).at(0).id, "id");
}

TEST(read_text, names_what_is_wrong_with_a_file) {
  test::scratch_folder folder;
  std::string damaged = gzip(">a\nACGT\n");
  damaged[damaged.size() - 6] ^= 1;
  const auto expect_refusal = [](const std::string& path, const std::string& cause) {
    EXPECT_THAT([&] { read_text(path); }, test::is_refused(path, cause));
  };
  expect_refusal(folder.write("flipped", damaged), "gzip data is damaged");
  expect_refusal(folder.write("wide", std::string_view("\xFF\xFE>\0a\0", 6)), "UTF-16");
  expect_refusal(folder.path("missing"), "No such file");
  expect_refusal(folder.path(""), "Is a directory");
}

}  // namespace
}  // namespace warploom::io
