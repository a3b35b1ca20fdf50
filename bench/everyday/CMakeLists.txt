add_executable(bench_everyday main.cpp groups.cpp scans.cpp selections.cpp)
target_link_libraries(bench_everyday PRIVATE topn_development benchmark::benchmark)
