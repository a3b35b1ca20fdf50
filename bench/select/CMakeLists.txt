add_library(select_peers OBJECT one_read.cpp peer_std.cpp)
target_link_libraries(select_peers PRIVATE topn_bench_peer)

add_executable(select_bench main.cpp ours.cpp)
target_link_libraries(select_bench PRIVATE topn_development select_peers benchmark::benchmark)

find_package(hwy QUIET)
if(TARGET hwy::hwy_contrib)
  target_sources(select_peers PRIVATE peer_highway.cpp)
  target_link_libraries(select_peers PUBLIC hwy::hwy_contrib hwy::hwy)
  target_compile_definitions(select_bench PRIVATE TOPN_BENCH_HIGHWAY)
endif()

# Only the heap and the reservoir are used, which need none of faiss's BLAS.
find_library(TOPN_FAISS faiss)
find_path(TOPN_FAISS_HEADERS faiss/utils/Heap.h)
if(TOPN_FAISS AND TOPN_FAISS_HEADERS)
  target_sources(select_peers PRIVATE peer_faiss.cpp)
  target_include_directories(select_peers SYSTEM PRIVATE ${TOPN_FAISS_HEADERS})
  target_link_libraries(select_peers PUBLIC ${TOPN_FAISS})
  target_compile_definitions(select_bench PRIVATE TOPN_BENCH_FAISS)
endif()
