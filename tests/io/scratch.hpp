#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>

namespace topn::test {

// A temporary folder, removed with its contents.
class scratch_folder {
 public:
  scratch_folder() {
    do {
      path_ = std::filesystem::temp_directory_path() /
              ("topn-test-" + std::to_string(std::random_device()()));
    } while (!std::filesystem::create_directory(path_));
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::string path() const { return path_.string(); }

  // Returns the new file's path.
  std::string write(std::string_view text, const std::string& name = "in.txt") const {
    const std::filesystem::path file = path_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::filesystem::remove(
        file);  // Some file systems flush a file that is truncated and rewritten.
    std::ofstream(file, std::ios::binary) << text;
    return file.string();
  }

 private:
  std::filesystem::path path_;
};

}  // namespace topn::test
