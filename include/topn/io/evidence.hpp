#pragma once

#include <topn/io/member.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// Learns a file's notation from the values that have only one reading.
class notation_evidence {
 public:
  void add(const member_type& type, std::string_view text) {
    if (type.kind == member_kind::number && type.check(text) != reading::bad) {
      const std::string plain = in_ascii(text);
      const notation marks = marks_in(plain);
      has_whole_numbers_ = has_whole_numbers_ || (marks.decimal == 0 && starts_like_number(plain));
      if (marks.decimal == marks.grouping) return;
      decimal_.add(marks.decimal);
      grouping_.add(marks.grouping);
    } else if (type.kind == member_kind::date) {
      using enum io::date_order;
      io::date day{};
      const bool is_day_first = parse_date(text, day_first, day) == reading::ok;
      const bool is_month_first = parse_date(text, month_first, day) == reading::ok;
      if (is_day_first != is_month_first) dates_.add(is_day_first ? day_first : month_first);
    }
  }

  /// What the options say, and otherwise what all the evidence agrees on.
  [[nodiscard]] notation conclude(const io::options& options, char separator) const noexcept {
    notation style{decimal_.agreed(), decimal_.agreed() != 0 ? grouping_.agreed() : '\0',
                   options.dates != io::date_order::unknown ? options.dates : dates_.agreed()};
    if (options.decimal != 0) style = {options.decimal, other_mark(options.decimal), style.dates};
    // Semicolons come from where points group thousands, as in a column of 910 and 1.000.
    const bool has_doubt = decimal_.is_split || (separator == ';' && has_whole_numbers_);
    style.point_is_usual = style.decimal == '.' || (style.decimal == 0 && !has_doubt);
    return style;
  }

 private:
  /// `T{}` is no opinion.
  template <class T>
  struct poll {
    T last{};
    bool is_split = false;

    void add(T opinion) noexcept {
      if (opinion == T{}) return;
      is_split = is_split || (last != T{} && last != opinion);
      last = opinion;
    }
    [[nodiscard]] T agreed() const noexcept { return is_split ? T{} : last; }
  };

  poll<char> decimal_;
  poll<char> grouping_;
  poll<io::date_order> dates_;
  bool has_whole_numbers_ = false;
};

}  // namespace topn::detail::inline TOPN_TARGET::files
