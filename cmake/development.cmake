# How the project's own programs are built. Nothing here reaches a consumer.

set(TOPN_SANITIZE "" CACHE STRING "Sanitizers for tests and examples, such as address,undefined")
set(TOPN_NO_SANITIZE "" CACHE STRING "Checks of those sanitizers to leave out")
option(TOPN_WERROR "Treat warnings in topn's own programs as errors" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_library(topn_development INTERFACE)
target_link_libraries(topn_development INTERFACE topn::topn)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(topn_development INTERFACE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${TOPN_WERROR}>:-Werror>)
  # With no build type, programs get the plain -O2 that the published figures use.
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
    target_compile_options(topn_development INTERFACE -O2)
  endif()
  if(TOPN_SANITIZE)
    # Clang's sanitizer runtime is a separate package, which the tests should not require.
    include(CheckLinkerFlag)
    check_linker_flag(CXX -fsanitize=${TOPN_SANITIZE} TOPN_SANITIZERS_LINK)
  endif()
  if(TOPN_SANITIZE AND NOT TOPN_SANITIZERS_LINK)
    message(WARNING "This compiler can't link -fsanitize=${TOPN_SANITIZE}; building without it")
  elseif(TOPN_SANITIZE)
    target_compile_options(topn_development INTERFACE
      -fsanitize=${TOPN_SANITIZE} -fno-sanitize-recover=all
      $<$<BOOL:${TOPN_NO_SANITIZE}>:-fno-sanitize=$<JOIN:${TOPN_NO_SANITIZE},$<COMMA>>>)
    target_link_options(topn_development INTERFACE -fsanitize=${TOPN_SANITIZE})
  endif()
endif()
