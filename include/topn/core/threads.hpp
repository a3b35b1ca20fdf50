#pragma once

#include <topn/core/config.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <exception>
#include <optional>
#include <thread>
#include <vector>

#if defined(__linux__)
#include <sched.h>
#endif

namespace topn::detail::inline TOPN_TARGET {

/// The cores that this process may run on.
inline std::size_t available_cores() noexcept {
#if defined(__linux__) && defined(CPU_COUNT)
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return static_cast<std::size_t>(CPU_COUNT(&allowed));
  }
#endif
  return (std::max)(1U, std::thread::hardware_concurrency());
}

/// Runs `f`, and returns what it threw.
template <class F>
std::exception_ptr catch_any(const F& f) noexcept {
#if TOPN_EXCEPTIONS
  try {
    f();
  } catch (...) {
    return std::current_exception();
  }
#else
  f();
#endif
  return nullptr;
}

/// Not a template, so that a program compiles std::thread's machinery once.
inline void run_erased_tasks(std::size_t count, const void* task,
                             void (*call)(const void*, std::size_t)) {
  std::vector<std::exception_ptr> errors(count);
  std::vector<std::thread> threads;
  const auto run = [&](std::size_t i) { errors[i] = catch_any([&] { call(task, i); }); };
  // Where the system refuses a thread, the caller does the remaining tasks itself.
  catch_any([&] {
    threads.reserve(count - 1);
    for (std::size_t i = 1; i < count; ++i) threads.emplace_back(run, i);
  });
  run(0);
  for (std::size_t i = threads.size() + 1; i < count; ++i) run(i);
  for (std::thread& thread : threads) thread.join();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

/// Runs `task(0)` to `task(count - 1)`, each on a thread of its own with the first on the caller's,
/// and waits for all. Rethrows the exception of the lowest-numbered task that threw. A task must
/// not wait for one that has not started.
template <class Task>
void run_tasks(std::size_t count, const Task& task) {
  if (count == 1) task(std::size_t{0});
  if (count <= 1) return;
  run_erased_tasks(count, &task,
                   [](const void* f, std::size_t i) { (*static_cast<const Task*>(f))(i); });
}

/// The same, giving what each task returned. Each builds its value on its own stack, so that
/// threads share no cache line while they work.
template <class Task>
auto results_of_tasks(std::size_t count, const Task& task) {
  using Result = decltype(task(count));
  std::vector<std::optional<Result>> done(count);
  run_tasks(count, [&](std::size_t i) { done[i].emplace(task(i)); });
  std::vector<Result> results;
  results.reserve(count);
  for (std::optional<Result>& result : done) results.push_back(std::move(*result));
  return results;
}

/// Frees what each of a few large values holds, and leaves it moved from.
template <class T>
void destroy_on_threads(std::vector<T>& values) {
  run_tasks(values.size(), [&](std::size_t i) { const T freed = std::move(values[i]); });
}

/// Where the `part`-th of `parts` even shares of `total` things begins.
template <std::unsigned_integral Size>
constexpr Size share_begin(Size total, std::size_t parts, std::size_t part) noexcept {
  return total / parts * part + (std::min<Size>)(part, total % parts);
}

}  // namespace topn::detail::inline TOPN_TARGET
