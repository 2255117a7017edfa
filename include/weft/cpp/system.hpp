/* Systems from lambdas. */
#ifndef WEFT_CPP_SYSTEM_HPP
#define WEFT_CPP_SYSTEM_HPP

#include <weft/cpp/parameters.hpp>

namespace weft_ {

/* A term of the description's may stand for a parameter's, which would contradict it. */
inline bool stands_for(weft_term given, weft_term term) {
    if (given.module != term.module) return false;
    switch (given.access) {
    case WEFT_ACCESS_PAIRS:
        return term.access == WEFT_ACCESS_READ || term.access == WEFT_ACCESS_WRITE;
    case WEFT_ACCESS_FILL_RESOURCE: return term.access == WEFT_ACCESS_WRITE_RESOURCE;
    case WEFT_ACCESS_ADD_TO_RESOURCE: return term.access == WEFT_ACCESS_REDUCE;
    default: return given.access == term.access;
    }
}

inline void add_term(weft_node &node, weft_term term) {
    if (!term.module) return;
    for (weft_term &given : node.terms) {
        if (!given.module && !given.access) given = term;
        if (stands_for(given, term)) return;
    }
    throw weft::error(WEFT_LIMIT, "a system has more than WEFT_MAX_TERMS terms, with those of its "
                                  "parameters: split it in two");
}

inline void check_no_callbacks(const weft_system_desc &desc) {
    if (desc.run || desc.exclusive || desc.context || desc.release)
        throw weft::error(WEFT_INVALID, "a system has a lambda, and also run, exclusive, context "
                                        "or release: leave those out, and capture what it needs");
}

template <class Function, class... Sources> struct system {
    static constexpr bool has(pace rate) {
        return ((Sources::rate == rate) || ...);
    }
    static_assert(!has(pace::rows) || !has(pace::spans),
                  "a system takes either one row or spans of rows: use one kind of parameter");
    static constexpr bool by_rows =
        has(pace::rows) || (has(pace::rows_unless_spans) && !has(pace::spans));

    /* A store to a column might change captures that are on the heap, for all that the compiler
     * knows. It keeps those of a local copy in registers. */
    using local = std::conditional_t<std::is_trivially_copy_constructible_v<Function> &&
                                         sizeof(Function) <= 128,
                                     const Function, const Function &>;

    static void call(const Function &stored, size_t count, Sources... sources) {
        local function = stored;
        for (size_t row = 0; row < count; row++) function(sources.at(row)...);
    }

    static void run(weft_chunk *chunk) noexcept try {
        call(*static_cast<const Function *>(chunk->context), by_rows ? chunk->count : 1,
             Sources(chunk)...);
    } catch (const frame_failed &) {
        return;
    } catch (...) {
        weft_fail(chunk, message_of_exception());
    }

    /* All but the context. */
    static weft_system_desc complete(weft_system_desc desc) {
        check_no_callbacks(desc);
        (add_term(desc.node, Sources::term()), ...);
        desc.run = run;
        return desc;
    }
};

template <class Function, class Result, class... Parameters>
system<Function, typename source_of<Parameters>::type...> system_from(Result (*)(Parameters...));
template <class Function, class Result, class Class, class... Parameters>
system<Function, typename source_of<Parameters>::type...>
system_from(Result (Class::*)(Parameters...) const);

/* clang-format off */
template <class Function> auto system_for() {
    if constexpr (std::is_pointer_v<Function>)
        return decltype(system_from<Function>(Function{})){};
    else if constexpr (requires { system_from<Function>(&Function::operator()); })
        return decltype(system_from<Function>(&Function::operator())){};
    else
        static_assert(never<Function>, "a system's lambda needs typed parameters, not auto, and "
                      "cannot be mutable, as threads share it: keep what changes in a resource");
}
/* clang-format on */

template <class Function> weft_system_desc describe_system(const weft_system_desc &desc) {
    return decltype(system_for<Function>())::complete(desc);
}

} // namespace weft_

#endif
