#pragma once

#include <topn/core/parts.hpp>
#include <topn/io/cursor.hpp>

#include <memory>
#include <ranges>

namespace topn::io {

/// What `read` gives: a range of rows that reads its files afresh on each pass, in bounded memory.
/// A `std::string_view` in a row is valid until the next row. Copies share one `summary()`.
template <readable_row Row>
class reader : public std::ranges::view_base {
  struct input {
    std::vector<std::filesystem::path> paths;
    io::options options;
    std::mutex summary_mutex{};
    io::summary summary{};

    TOPN_ENTRY detail::files::request request() const {
      return {detail::files::member_types<detail::files::members_t<Row>>, options};
    }
    void publish(io::summary account) {
      const std::scoped_lock lock(summary_mutex);
      summary = std::move(account);
    }
  };

 public:
  /// A single-pass iterator. It keeps the input open, and may outlive the reader.
  class iterator {
   public:
    using value_type = Row;
    using difference_type = std::ptrdiff_t;

    iterator() = default;
    TOPN_ENTRY explicit iterator(std::shared_ptr<input> from)
        : walk_(std::make_shared<walk>(std::move(from))) {
      walk_->refill();
    }

    const Row& operator*() const noexcept { return walk_->rows.front(); }
    const Row* operator->() const noexcept { return walk_->rows.data(); }
    TOPN_ENTRY iterator& operator++() {
      walk_->rows = walk_->rows.subspan(1);
      if (walk_->rows.empty()) walk_->refill();
      return *this;
    }
    TOPN_ENTRY void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const noexcept { return walk_->rows.empty(); }

   private:
    struct walk {
      TOPN_ENTRY explicit walk(std::shared_ptr<input> given)
          : from(std::move(given)), pass(from->paths, from->request()), cursor(pass, 1, 0) {}

      TOPN_ENTRY void refill() {
        rows = cursor.next();
        if (rows.empty()) from->publish(pass.total({&cursor.tally(), 1}));
      }

      std::shared_ptr<input> from;
      detail::files::input_pass pass;
      detail::files::cursor<Row> cursor;
      std::span<const Row> rows;
    };

    std::shared_ptr<walk> walk_;
  };

  reader(std::vector<std::filesystem::path> paths, io::options options)
      : input_(new input{std::move(paths), std::move(options)}) {}

  TOPN_ENTRY [[nodiscard]] iterator begin() const { return iterator(input_); }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

  /// The account of the last pass that reached its end.
  [[nodiscard]] io::summary summary() const {
    const std::scoped_lock lock(input_->summary_mutex);
    return input_->summary;
  }

  /// Calls `f(std::span<const Row>)` on all the rows, a few hundred at a time.
  template <std::invocable<std::span<const Row>> F>
  TOPN_ENTRY void for_each_batch(F f) const {
    detail::files::input_pass pass(input_->paths, input_->request());
    detail::files::cursor<Row> cursor(pass, 1, 0);
    for (auto rows = cursor.next(); !rows.empty(); rows = cursor.next()) f(rows);
    input_->publish(pass.total({&cursor.tally(), 1}));
  }

  /// The states of `agg` over consecutive parts of the input, one for each of up to `threads`.
  template <aggregation<Row> Agg>
  TOPN_ENTRY [[nodiscard]] std::vector<state_t<Agg, Row>> fold_parts(const Agg& agg,
                                                                     std::size_t threads) const {
    check_state<state_t<Agg, Row>>();
    detail::files::input_pass pass(input_->paths, input_->request());
    std::vector<io::summary> tallies(pass.useful_threads((std::max<std::size_t>)(threads, 1)));
    // The earliest error is the one reported, so a thread gives up only for one before its own.
    std::vector<std::atomic<bool>> has_failed(tallies.size());
    auto states = detail::results_of_tasks(tallies.size(), [&](std::size_t index) {
      auto state = detail::start<Row>(agg);
      const std::exception_ptr failure = detail::catch_any([&] {
        detail::files::cursor<Row> cursor(pass, tallies.size(), index);
        for (auto rows = cursor.next(); !rows.empty(); rows = cursor.next()) {
          if (has_failed[index].load(std::memory_order_relaxed)) return;
          detail::add_batch(agg, state, rows);
        }
        tallies[index] = cursor.tally();
      });
      if (!failure) return state;
      for (std::atomic<bool>& later : std::span(has_failed).subspan(index)) later = true;
      std::rethrow_exception(failure);
    });
    input_->publish(pass.total(tallies));
    return states;
  }

  /// Does not compile for a state that would point into the reader's buffer.
  template <class State>
  static constexpr void check_state() noexcept {
    if constexpr (detail::holds_any<Row, detail::files::is_text_view>()) {
      static_assert(!detail::holds_any<State, detail::files::is_text_view>(),
                    "topn: this would keep a std::string_view into the reader's buffer; make that "
                    "member a std::string, or read the row as a std::tuple");
    }
  }

 private:
  std::shared_ptr<input> input_;
};

/// The rows of a delimited text file, of the files in a folder, or of standard input (`-`). Nothing
/// is opened until they are asked for; reading them throws `read_error` for bad input, and `error`
/// for bad options.
template <readable_row Row>
[[nodiscard]] reader<Row> read(std::filesystem::path path, options how = {}) {
  return {{std::move(path)}, std::move(how)};
}

/// The rows of several paths, in order. Each file may have its own header and separator.
template <readable_row Row>
[[nodiscard]] reader<Row> read(std::initializer_list<std::filesystem::path> paths,
                               options how = {}) {
  return {paths, std::move(how)};
}

template <readable_row Row, std::ranges::input_range Paths>
  requires(std::constructible_from<std::filesystem::path, std::ranges::range_reference_t<Paths>> &&
           !std::convertible_to<Paths, std::filesystem::path>)
[[nodiscard]] reader<Row> read(Paths&& paths, options how = {}) {
  std::vector<std::filesystem::path> list;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): the range may have no size.
  for (auto&& path : paths) list.emplace_back(path);
  return {std::move(list), std::move(how)};
}

}  // namespace topn::io
