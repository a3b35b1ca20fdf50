#pragma once

// How a table holds each type of key. A form has two types and these functions:
//
//   probe    a key made ready for look-up; it may refer to the key it was prepared from
//   stored   a key as the table keeps it
//
//   prepare(key, seed) -> probe      absorb(hasher, probe)            equal(stored, probe, arena)
//   store(probe, arena) -> stored    recall(stored, arena) -> probe   load(stored, arena) -> key
//   same(probe, probe)

#include <topn/core/number.hpp>
#include <topn/core/ownership.hpp>
#include <topn/table/text_form.hpp>

#include <functional>

namespace topn::detail::inline TOPN_TARGET {

template <class T>
concept integer_like = number_like<T> && std::integral<bare_number_t<T>>;

template <class Key>
concept std_hashable = requires(const Key& key) { std::hash<Key>{}(key); };

/// A std::array or std::vector of integers or strings, which the standard gives no hash.
template <class Key>
concept list_key =
    (instance_of<Key, std::vector> ||
     requires(Key key) {
       std::tuple_size<Key>::value;
       key.fill(key[0]);
     }) &&
    (integer_like<typename Key::value_type> || std::same_as<typename Key::value_type, std::string>);

/// Likewise std::chrono's year_month and year_month_day, told by their members to save an include.
template <class Key>
concept calendar_key = requires(const Key& key) {
  key.year().is_leap();
  static_cast<int>(key.year());
  static_cast<unsigned>(key.month());
};

/// Any of those types, or one with std::hash and ==.
template <class Key>
struct key_form {
  static constexpr bool is_hashable = (std_hashable<Key> || list_key<Key> || calendar_key<Key>) &&
                                      requires(const Key& key) { key == key; };

  using stored = Key;
  using probe = const Key*;

  static probe prepare(const Key& key, std::uint64_t /*seed*/) noexcept {
    static_assert(is_hashable,
                  "topn: the group key has no hash; specialise std::hash and give it ==, or group "
                  "by(its members)");
    return &key;
  }
  static void absorb(hasher& hash, probe key) {
    if constexpr (std_hashable<Key>) {
      hash.absorb(is_nan(*key) ? 0 : std::hash<Key>{}(*key));
    } else if constexpr (list_key<Key>) {
      using item = key_form<typename Key::value_type>;
      for (const auto& value : *key) item::absorb(hash, item::prepare(value, hash.seed()));
    } else if constexpr (calendar_key<Key>) {
      hash.absorb(static_cast<std::uint64_t>(static_cast<int>(key->year())) << 8 |
                  static_cast<unsigned>(key->month()));
      if constexpr (requires { key->day(); }) hash.absorb(static_cast<unsigned>(key->day()));
    }
  }
  static bool same(probe a, probe b) {
    if (is_nan(*a) || is_nan(*b)) return is_nan(*a) && is_nan(*b);
    if constexpr (is_hashable) return *a == *b;
    return false;
  }
  static bool equal(const Key& kept, probe key, const text_arena& /*arena*/) {
    return same(&kept, key);
  }
  static const Key& store(probe key, text_arena& /*arena*/) { return *key; }
  static probe recall(const Key& kept, const text_arena& /*arena*/) noexcept { return &kept; }
  static const Key& load(const Key& kept, const text_arena& /*arena*/) {
    return kept;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }
};

/// Numbers are held as their bits. Both zeros are one key and so are all NaNs; the first one seen
/// is the one that is shown.
template <number_like Key>
struct key_form<Key> {
  using stored = bits_t<Key>;
  using probe = stored;
  /// Whether neighbouring keys have neighbouring identities.
  static constexpr bool is_ordinal = integer_like<Key>;

  static probe prepare(const Key& key, std::uint64_t /*seed*/) noexcept {
    return std::bit_cast<stored>(key);
  }
  static void absorb(hasher& hash, probe key) noexcept { hash.absorb(identity(key)); }
  static bool same(probe a, probe b) noexcept { return identity(a) == identity(b); }
  static bool equal(stored kept, probe key, const text_arena& /*arena*/) noexcept {
    return same(kept, key);
  }
  static stored store(probe key, text_arena& /*arena*/) noexcept { return key; }
  static probe recall(stored kept, const text_arena& /*arena*/) noexcept { return kept; }
  static Key load(stored kept, const text_arena& /*arena*/) noexcept {
    return std::bit_cast<Key>(kept);
  }

  /// Equal for equal keys only.
  static std::uint64_t identity(stored bits) noexcept {
    using Number = bare_number_t<Key>;
    if constexpr (ieee_float<Number>) {
      const stored magnitude = bits & ~sign_bit<Number>;
      return magnitude > infinity_bits<Number> ? ~stored{0} : is_either_zero(bits) ? 0 : bits;
    } else {
      return static_cast<std::uint64_t>(std::bit_cast<Number>(bits));
    }
  }
};

template <>
struct key_form<std::string> : text_form {};

template <class Key>
struct key_form<reversed_key<Key>> : key_form<Key> {
  static auto prepare(const auto& key, std::uint64_t seed) {
    if constexpr (reversed_like<decltype(key)>) {
      return key_form<Key>::prepare(key.value, seed);
    } else {
      return key_form<Key>::prepare(key, seed);
    }
  }
};

template <class Key>
struct key_form<std::optional<Key>> {
  using inner = key_form<Key>;
  using stored = std::optional<typename inner::stored>;
  using probe = std::optional<typename inner::probe>;

  TOPN_INLINE static probe prepare(const auto& key, std::uint64_t seed) {
    return key ? probe(inner::prepare(*key, seed)) : probe();
  }
  TOPN_INLINE static void absorb(hasher& hash, const probe& key) {
    if (key) return inner::absorb(hash, *key);
    hash.absorb(root3_multiplier);
  }
  TOPN_INLINE static bool equal(const stored& kept, const probe& key, const text_arena& arena) {
    return kept && key ? inner::equal(*kept, *key, arena) : !kept && !key;
  }
  TOPN_INLINE static bool same(const probe& a, const probe& b) {
    return a && b ? inner::same(*a, *b) : !a && !b;
  }
  TOPN_INLINE static stored store(const probe& key, text_arena& arena) {
    return key ? stored(inner::store(*key, arena)) : stored();
  }
  TOPN_INLINE static probe recall(const stored& kept, const text_arena& arena) {
    return kept ? probe(inner::recall(*kept, arena)) : probe();
  }
  static auto load(const stored& kept, const text_arena& arena) {
    using Result = plain_t<std::optional<Key>>;
    return kept ? Result(inner::load(*kept, arena)) : Result();
  }
};

template <class Key, class Indices>
struct composite_form;

template <class Key, std::size_t... I>
struct composite_form<Key, std::index_sequence<I...>> {
  template <std::size_t J>
  using part = key_form<std::tuple_element_t<J, Key>>;
  using stored = std::tuple<typename part<I>::stored...>;
  using probe = std::tuple<typename part<I>::probe...>;

  TOPN_INLINE static probe prepare(const auto& key, std::uint64_t seed) {
    return {part<I>::prepare(std::get<I>(key), seed)...};
  }
  TOPN_INLINE static void absorb(hasher& hash, const probe& key) {
    (part<I>::absorb(hash, std::get<I>(key)), ...);
  }
  TOPN_INLINE static bool equal(const stored& kept, const probe& key, const text_arena& arena) {
    return (unsigned{part<I>::equal(std::get<I>(kept), std::get<I>(key), arena)} & ...) != 0;
  }
  TOPN_INLINE static bool same(const probe& a, const probe& b) {
    return (unsigned{part<I>::same(std::get<I>(a), std::get<I>(b))} & ...) != 0;
  }
  TOPN_INLINE static stored store(const probe& key, text_arena& arena) {
    return stored{part<I>::store(std::get<I>(key), arena)...};
  }
  TOPN_INLINE static probe recall(const stored& kept, const text_arena& arena) {
    return {part<I>::recall(std::get<I>(kept), arena)...};
  }
  static plain_t<Key> load(const stored& kept, const text_arena& arena) {
    return plain_t<Key>{part<I>::load(std::get<I>(kept), arena)...};
  }
};

/// Integers that fit one word together are that word.
template <class... Parts>
struct packed_form : key_form<std::uint64_t> {
  TOPN_INLINE static probe prepare(const auto& key, std::uint64_t /*seed*/) noexcept {
    return with_indices<sizeof...(Parts)>([&](auto... i) {
      return ((std::uint64_t{std::bit_cast<bits_t<Parts>>(std::get<i>(key))} << offset(i)) | ...);
    });
  }
  static std::tuple<Parts...> load(stored kept, const text_arena& /*arena*/) noexcept {
    return with_indices<sizeof...(Parts)>([&](auto... i) {
      return std::tuple(std::bit_cast<Parts>(static_cast<bits_t<Parts>>(kept >> offset(i)))...);
    });
  }

 private:
  static constexpr std::size_t offset(std::size_t part) noexcept {
    std::size_t bits = 0, index = 0;
    ((bits += index++ < part ? 8 * sizeof(Parts) : 0), ...);
    return bits;
  }
};

template <tuple_like Key>
struct key_form<Key> : composite_form<Key, std::make_index_sequence<std::tuple_size_v<Key>>> {};

template <integer_like... Parts>
  requires(sizeof...(Parts) > 0 && (sizeof(Parts) + ... + 0) <= 8)
struct key_form<std::tuple<Parts...>> : packed_form<Parts...> {};

/// Whether a probe stays valid once the key that `project` returned as a `Projected` is gone.
template <class Projected>
inline constexpr bool outlives_key =
    std::is_lvalue_reference_v<Projected> || number_like<Projected> || borrowed_text<Projected>;
template <class... Ts>
inline constexpr bool outlives_key<std::tuple<Ts...>> = (outlives_key<Ts> && ...);
template <class A, class B>
inline constexpr bool outlives_key<std::pair<A, B>> = outlives_key<A> && outlives_key<B>;
template <class T>
inline constexpr bool outlives_key<std::optional<T>> = outlives_key<T>;
template <class T>
inline constexpr bool outlives_key<reversed_key<T>> = outlives_key<T>;

}  // namespace topn::detail::inline TOPN_TARGET
