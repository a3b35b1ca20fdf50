add_executable(bench_wire wire.cpp)
target_link_libraries(bench_wire PRIVATE topn_development)
