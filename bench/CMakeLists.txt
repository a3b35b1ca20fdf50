# Each folder is one comparison. Peers are optional: point CMAKE_PREFIX_PATH at them.

find_package(benchmark REQUIRED)

# Our code gets plain -O2 from topn_development. Peers get the best that the compiler has.
add_library(topn_bench_peer INTERFACE)
target_compile_features(topn_bench_peer INTERFACE cxx_std_20)
target_compile_options(topn_bench_peer INTERFACE -O3 -march=native)
target_compile_definitions(topn_bench_peer INTERFACE NDEBUG)

file(GLOB comparisons CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(comparison IN LISTS comparisons)
  cmake_path(GET comparison PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
