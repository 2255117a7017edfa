/* What the compiler can tell of a plain struct: its name, its members and their names. */
#ifndef WEFT_CPP_MEMBERS_HPP
#define WEFT_CPP_MEMBERS_HPP

#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

/* C++20 can bind a struct's members only to a list of names that is written out. */
/* clang-format off */
#define WEFT_MEMBERS_1_(X) X(a)
#define WEFT_MEMBERS_2_(X) WEFT_MEMBERS_1_(X), X(b)
#define WEFT_MEMBERS_3_(X) WEFT_MEMBERS_2_(X), X(c)
#define WEFT_MEMBERS_4_(X) WEFT_MEMBERS_3_(X), X(d)
#define WEFT_MEMBERS_5_(X) WEFT_MEMBERS_4_(X), X(e)
#define WEFT_MEMBERS_6_(X) WEFT_MEMBERS_5_(X), X(f)
#define WEFT_MEMBERS_7_(X) WEFT_MEMBERS_6_(X), X(g)
#define WEFT_MEMBERS_8_(X) WEFT_MEMBERS_7_(X), X(h)
#define WEFT_MEMBERS_9_(X) WEFT_MEMBERS_8_(X), X(i)
#define WEFT_MEMBERS_10_(X) WEFT_MEMBERS_9_(X), X(j)
#define WEFT_MEMBERS_11_(X) WEFT_MEMBERS_10_(X), X(k)
#define WEFT_MEMBERS_12_(X) WEFT_MEMBERS_11_(X), X(l)
#define WEFT_MEMBERS_13_(X) WEFT_MEMBERS_12_(X), X(m)
#define WEFT_MEMBERS_14_(X) WEFT_MEMBERS_13_(X), X(n)
#define WEFT_MEMBERS_15_(X) WEFT_MEMBERS_14_(X), X(o)
#define WEFT_MEMBERS_16_(X) WEFT_MEMBERS_15_(X), X(p)
#define WEFT_MEMBERS_17_(X) WEFT_MEMBERS_16_(X), X(q)
#define WEFT_MEMBERS_18_(X) WEFT_MEMBERS_17_(X), X(r)
#define WEFT_MEMBERS_19_(X) WEFT_MEMBERS_18_(X), X(s)
#define WEFT_MEMBERS_20_(X) WEFT_MEMBERS_19_(X), X(t)
#define WEFT_MEMBERS_21_(X) WEFT_MEMBERS_20_(X), X(u)
#define WEFT_MEMBERS_22_(X) WEFT_MEMBERS_21_(X), X(v)
#define WEFT_MEMBERS_23_(X) WEFT_MEMBERS_22_(X), X(w)
#define WEFT_MEMBERS_24_(X) WEFT_MEMBERS_23_(X), X(x)
#define WEFT_EACH_COUNT_(X) \
    X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) \
    X(13) X(14) X(15) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24)
#define WEFT_NAME_(name) name
#define WEFT_BRACES_(name) {}
#define WEFT_COUNT_(n) \
    else if constexpr (!requires { T{WEFT_MEMBERS_##n##_(WEFT_BRACES_), {}}; }) \
        return requires { T{WEFT_MEMBERS_##n##_(WEFT_BRACES_)}; } && \
               !requires { T{WEFT_MEMBERS_##n##_(WEFT_BRACES_), anything{}}; } ? n : opaque;
#define WEFT_BIND_(n) \
    else if constexpr (count == n) { \
        auto &[WEFT_MEMBERS_##n##_(WEFT_NAME_)] = value; \
        return visit(WEFT_MEMBERS_##n##_(WEFT_NAME_)); \
    }

namespace weft_ {

template <class> constexpr bool never = false;

/* What count_members gives for a type that it cannot see into. */
inline constexpr size_t opaque = ~size_t{0};

template <class T> constexpr size_t count_members();

template <class T, class Derived>
concept base_of = std::is_base_of_v<T, Derived> && !std::is_same_v<T, Derived>;

/* Stands in for T's base, and counts its members. */
template <class T> struct base_counter {
    size_t *count;
    template <base_of<T> Base> constexpr operator Base() const {
        *count = count_members<Base>();
        return {};
    }
};

struct anything { template <class T> operator T() const; };

/* A struct has as many members as it takes `{}`s, unless it then takes something else. */
template <class T> constexpr size_t count_members() {
    // NOLINTNEXTLINE(bugprone-branch-clone): the first and the last
    if constexpr (!std::is_class_v<T> || !std::is_aggregate_v<T> || !requires { T{}; }) return opaque;
    else if constexpr (std::is_empty_v<T>) return 0;
    else if constexpr (requires { T{base_counter<T>{}}; }) {
        size_t count = opaque;
        if constexpr (!requires { T{{}, {}}; }) (void)T{base_counter<T>{&count}};
        return count;
    }
    WEFT_EACH_COUNT_(WEFT_COUNT_)
    else return opaque;
}

template <class T> concept plain_struct = count_members<std::remove_const_t<T>>() != opaque;

/* Gives visit(member, member...). */
template <plain_struct T, class Visit> constexpr auto with_members(T &value, Visit visit) {
    constexpr size_t count = count_members<std::remove_const_t<T>>();
    if constexpr (count == 0) return visit();
    WEFT_EACH_COUNT_(WEFT_BIND_)
}
/* clang-format on */

/* gcc and clang spell scopes and template arguments differently, but not a single word. */
constexpr std::string_view word_at_end(std::string_view text) {
    return text.substr(text.find_last_of(" .:&=<>(){}[]*") + 1);
}

/* Each ends with its argument, and a ']'. */
template <class T> constexpr auto spell_type() {
    return __PRETTY_FUNCTION__;
}
template <auto value> constexpr auto spell_value() {
    return __PRETTY_FUNCTION__;
}

/* Without its namespaces. Empty for an instance of a template. */
template <class T> constexpr std::string_view type_name() {
    const std::string_view text = spell_type<T>();
    return word_at_end(text.substr(0, text.size() - 1));
}

/* A T that is never made. The addresses of its members are constants, which spell their names. */
template <class T> union unmade {
    char nothing;
    T value;
    constexpr unmade() : nothing{} {}
    constexpr ~unmade() {}
};
template <class T> constexpr unmade<T> specimen;
template <class Member> struct address { const Member *of; };

template <class T, size_t index> constexpr std::string_view member_name() {
    constexpr auto member = with_members(specimen<T>.value, [](const auto &...members) {
        return std::get<index>(std::tuple(&members...));
    });
    using Member = std::remove_cvref_t<decltype(*member)>;
    const std::string_view text = spell_value<address<Member>{member}>();
    return word_at_end(text.substr(0, text.find_last_not_of(")}]") + 1));
}

} // namespace weft_

#endif
