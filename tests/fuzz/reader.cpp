// libFuzzer target: four bytes choose a row type and options, and the rest are a file. Every way of
// reading it must agree.

#include <io/agreement.hpp>
#include <io/scratch.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const topn::test::scratch_folder folder;
  std::uint32_t choice = 0;
  if (size < sizeof choice) return 0;
  std::memcpy(&choice, data, sizeof choice);
  const std::string_view text(reinterpret_cast<const char*>(data) + sizeof choice,
                              size - sizeof choice);
  const std::string report = topn::test::find_disagreement(folder.write(text), text, choice);
  if (report.empty()) return 0;
  std::fputs(report.c_str(), stderr);
  std::abort();
}
