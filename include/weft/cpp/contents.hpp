/* What a box holds, as bytes for the hash and for checkpoints.
 *
 * A number is its bytes. A struct or an array is its parts in order, with no padding. A container
 * is a uint64_t count and then its items, and an optional is a bool and then perhaps its value. */
#ifndef WEFT_CPP_CONTENTS_HPP
#define WEFT_CPP_CONTENTS_HPP

#include <weft/cpp/box.hpp>
#include <weft/cpp/members.hpp>
#include <weft/module.h>

#include <array>
#include <cstring>

namespace weft_ {

/* clang-format off */
template <class T> concept number =
    std::is_integral_v<T> || std::is_enum_v<T> || std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T> constexpr bool is_array = std::is_array_v<T>;
template <class T, size_t count> constexpr bool is_array<std::array<T, count>> = true;

template <class T> concept pair = requires { typename T::first_type; typename T::second_type; };
template <class T> concept optional = requires(T &t) { t.has_value(); t.emplace(); t.reset(); };
template <class T> concept container =
    requires(T &t, typename T::value_type item) { t.clear(); t.insert(t.end(), std::move(item)); };
/* Its items can be copied all at once. A bool cannot, since it must be checked. */
template <class T> concept run_of_numbers =
    container<T> && number<typename T::value_type> && !std::is_same_v<typename T::value_type, bool> &&
    requires(T &t) { t.data(); t.resize(0); };
template <class T> concept unordered = requires { typename T::hasher; };
template <class T, class Visit> concept lists_members = requires(T &t, Visit &v) { t.keep(v); };
/* clang-format on */

/* A map's keys are const, and must not be while they are read in. */
template <class T> struct writable { using type = T; };
template <class K, class V> struct writable<std::pair<const K, V>> {
    using type = std::pair<K, V>;
};

/* Gives the parts of a value to `visit`, which reads or writes them. */
template <class T, class Visit> void visit_parts(T &value, Visit &visit) {
    if constexpr (lists_members<T, Visit>)
        value.keep(visit);
    else if constexpr (is_array<T>)
        for (auto &item : value) visit(item);
    else if constexpr (pair<T>)
        visit(value.first, value.second);
    else if constexpr (plain_struct<T>)
        with_members(value, [&visit](auto &...members) { visit(members...); });
    else
        static_assert(never<T>, "Weft cannot save what this box holds: give its class a member "
                                "`void keep(auto &each) { each(member, member...); }`");
}

class contents_writer {
  public:
    explicit contents_writer(weft_sink *sink) : sink_(sink) {}
    template <class... Values> void operator()(const Values &...values) {
        (write(values), ...);
    }

  private:
    template <class T> void write(const T &value) {
        static_assert(!unordered<T>, "an unordered container has no fixed order, so a run could "
                                     "not be repeated: use std::map or std::set");
        if constexpr (number<T>) {
            sink_->write(sink_, &value, sizeof value);
        } else if constexpr (is_box<T>) {
            write(*value);
        } else if constexpr (optional<T>) {
            write(value.has_value());
            if (value) write(*value);
        } else if constexpr (container<T>) {
            write_items(value);
        } else {
            visit_parts(const_cast<T &>(value), *this);
        }
    }

    template <class T> void write_items(const T &items) {
        using Item = typename T::value_type;
        static_assert(!std::is_empty_v<Item>, "the items hold nothing: keep their count instead");
        write(uint64_t{items.size()});
        if constexpr (!run_of_numbers<T>)
            for (const auto &item : items) write<Item>(item);
        else if (!items.empty())
            sink_->write(sink_, items.data(), items.size() * sizeof(Item));
    }

    weft_sink *sink_;
};

/* The bytes come from a file, so nothing in them is trusted. */
class contents_reader {
  public:
    contents_reader(const void *bytes, size_t size)
        : next_(static_cast<const char *>(bytes)), left_(size) {}
    template <class... Values> void operator()(Values &...values) {
        (read(values), ...);
    }
    bool ended_well() const {
        return good_ && left_ == 0;
    }

  private:
    void take(void *to, size_t size) {
        good_ = good_ && size <= left_;
        if (!good_ || size == 0) return;
        std::memcpy(to, next_, size);
        next_ += size;
        left_ -= size;
    }

    bool take_bool() {
        unsigned char byte = 0;
        take(&byte, 1);
        good_ = good_ && byte <= 1;
        return byte == 1;
    }

    /* No more than the bytes that are left could hold. */
    size_t take_count(size_t least_size) {
        uint64_t count = 0;
        take(&count, sizeof count);
        good_ = good_ && count <= left_ / least_size;
        return good_ ? count : 0;
    }

    template <class T> void read(T &value) {
        if constexpr (std::is_same_v<T, bool>) {
            value = take_bool();
        } else if constexpr (number<T>) {
            take(&value, sizeof value);
        } else if constexpr (is_box<T>) {
            read(*value);
        } else if constexpr (optional<T>) {
            value.reset();
            if (take_bool()) read(value.emplace());
        } else if constexpr (container<T>) {
            read_items(value);
        } else {
            visit_parts(value, *this);
        }
    }

    template <class T> void read_items(T &items) {
        using Item = typename writable<typename T::value_type>::type;
        items.clear();
        if constexpr (run_of_numbers<T>) {
            items.resize(take_count(sizeof(Item)));
            take(items.data(), items.size() * sizeof(Item));
        } else {
            for (size_t count = take_count(1); good_ && count > 0; count--) {
                Item item{};
                read(item);
                items.insert(items.end(), std::move(item));
            }
        }
    }

    const char *next_;
    size_t left_;
    bool good_ = true;
};

} // namespace weft_

#endif
