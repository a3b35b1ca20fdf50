#pragma once

// A window of rows, boiled down to an array of numbers for the vector kernels: the rows' leads, or
// a byte for each row that marks whether it may clear the bar.
//
// Marks are filtered faster. Leads are used if a sample has gathered them all anyway, and for
// texts, which are slow to compare.

#include <topn/select/filter.hpp>
#include <topn/select/keyed_rows.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// How many leads, or marks, a window holds. Streams that lie pages apart are read faster.
inline constexpr std::size_t max_leads = 2048, max_marks = 8192;

/// `Keyed` is a `keyed_rows`.
template <class Keyed>
class key_window {
  using Lead = Keyed::Lead;
  using Number = Lead::number;

 public:
  explicit key_window(const Keyed& rows) noexcept : rows_(rows) {}

  /// Marks still serve when their bar has risen, but a new pass may have a lower one.
  void start_pass() noexcept { end_ = uses_marks() ? 0 : end_; }

  /// For when too many leads tie for them to be of use.
  void distrust_leads() noexcept { holds_leads_ &= !Keyed::is_text; }

  /// The leads of `count` rows that are `step` apart, from the first to about the last.
  number_array<Number> sample(std::size_t step, std::size_t count) {
    gather_leads(0, step, count);
    holds_leads_ |= step == 1;
    first_ = 0;
    end_ = step == 1 ? count : 0;
    return {numbers_};
  }

  /// `filter`, for the rows that may clear the bar.
  std::size_t filter_rows(std::size_t from, const bar& lowest, std::size_t wanted, hits& found) {
    if (from < first_ || from >= end_) {
      first_ = from;
      end_ = (std::min)(rows_.size(), from + (uses_marks() ? max_marks : max_leads));
      uses_marks() ? gather_marks(lowest) : gather_leads(from, 1, end_ - from);
    }
    const std::size_t offset = from - first_, count = end_ - first_;
    const std::size_t next =
        uses_marks()
            ? filter<std::uint8_t>({numbers_}, offset, count, {1, 0}, wanted, found)
            : filter<bits_t<Number>>({numbers_}, offset, count, gate_of(lowest), wanted, found);
    found.first += first_;
    return first_ + next;
  }

  /// The lead of the row `i` of the window, which has this key.
  TOPN_INLINE Lead lead_at(std::size_t i, const auto& key) const noexcept {
    return uses_marks() ? rows_.lead_for(key) : Lead{numbers_[i - first_]};
  }

 private:
  [[nodiscard]] bool uses_marks() const noexcept { return sizeof(Number) == 1 || !holds_leads_; }

  static gate gate_of(const bar& lowest) noexcept {
    // Against a row, as opposed to a bare rank, a key with an equal lead may still win.
    const bool may_win_tie = !Lead::is_exact && lowest.at.position != bar::any_row;
    return gate_above<Lead::best, Number>(lowest.at.rank, lowest.inclusive || may_win_tie);
  }

  TOPN_NOINLINE void gather_leads(std::size_t from, std::size_t step, std::size_t count) {
    rows_.gather(numbers_, from, step, count, worst_number<Lead::best, Number>,
                 [&rows = rows_](const auto& key)
                     TOPN_INLINE_LAMBDA { return rows.lead_for(key).value; });
  }

  void gather_marks(const bar& lowest) {
    const auto mark = [this](const auto may_clear) {
      rows_.gather(reinterpret_cast<std::uint8_t*>(numbers_), first_, 1, end_ - first_,
                   std::uint8_t{0}, may_clear);
    };
    if constexpr (Keyed::has_lead && !Keyed::is_text) {
      mark([&rows = rows_, entry = gate_of(lowest)](const auto& key)
               TOPN_INLINE_LAMBDA { return rows.lead_for(key).passes(entry); });
    } else {
      rows_.with_key_of(lowest, [&]<class Key>(const Key& bar_key) {
        const held_t<Key> held = bar_key;
        mark([&rows = rows_, &held, inclusive = lowest.inclusive](const auto& key)
                 TOPN_INLINE_LAMBDA { return rows.key_clears(key, held, inclusive); });
      });
    }
  }

  const Keyed& rows_;
  /// The rows that the window stands for.
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  bool holds_leads_ = Keyed::is_text;
  alignas(64) Number numbers_[(std::max)(max_leads, max_marks / sizeof(Number))];
};

}  // namespace topn::detail::inline TOPN_TARGET
