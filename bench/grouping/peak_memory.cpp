#include "peak_memory.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

namespace {

bool counting = false;
std::size_t in_use = 0;
std::size_t peak = 0;

void* taken(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  if (counting) peak = std::max(peak, in_use += malloc_usable_size(block));
  return block;
}

void give_back(void* block) noexcept {
  if (counting) in_use -= malloc_usable_size(block);
  std::free(block);
}

}  // namespace

void bench::peak_memory::start() {
  in_use = 0;
  counting = true;
}

std::size_t bench::peak_memory::stop() {
  counting = false;
  return std::exchange(peak, 0);
}

void* operator new(std::size_t bytes) { return taken(std::malloc(bytes)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return taken(memalign(static_cast<std::size_t>(alignment), bytes));
}
void operator delete(void* block) noexcept { give_back(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { give_back(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { give_back(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  give_back(block);
}
