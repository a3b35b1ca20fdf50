#pragma once

// Delimited text in and out: `io::read`, `io::printer` and `io::progress_line`.

#include <topn/io/printer.hpp>
#include <topn/io/progress.hpp>
#include <topn/io/read.hpp>
#include <topn/topn.hpp>
