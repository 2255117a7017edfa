/* A module type for each C++ type, and values of them. */
#ifndef WEFT_CPP_TYPE_HPP
#define WEFT_CPP_TYPE_HPP

#include <weft/cpp/error.hpp>
#include <weft/cpp/layout.hpp>
#include <weft/unit.h>

#include <new>
#include <span>

/** The type of the C tag. Any other gets one in the same way. */
struct weft_disabled {};
WEFT_DECLARE(weft_disabled);

namespace weft {

/** `struct Path : weft::list<Point> {};` is WEFT_LIST(Path, Point). */
template <class Item> struct list {
    Item *items;
    size_t count;
};

/** The items of either kind of list. */
template <class List> auto items(List &list) {
    using Item = std::remove_pointer_t<decltype(list.items)>;
    return std::span<std::conditional_t<std::is_const_v<List>, const Item, Item>>(list.items,
                                                                                  list.count);
}

} // namespace weft

namespace weft_ {

/* clang-format off */
template <class T> concept list =
    std::is_base_of_v<weft::list<std::remove_pointer_t<decltype(T::items)>>, T>;
template <class T> concept describes_itself = requires(weft_module &type) { T::describe(type); };
/* clang-format on */

/* The hooks of a struct that has boxes. C calls them, so no exception may leave. */
template <class T> struct box_hooks {
    static void destroy(void *value) noexcept {
        static_cast<T *>(value)->~T();
    }

    static bool copy(void *to, const void *from) noexcept try {
        new (to) T(*static_cast<const T *>(from));
        return true;
    } catch (...) {
        return false;
    }

    static void save(const void *value, weft_sink *sink) noexcept {
        contents_writer writer(sink);
        each_box(*static_cast<const T *>(value), writer);
    }

    static bool load(void *value, const void *bytes, size_t size) noexcept {
        if (read(*static_cast<T *>(value), {bytes, size})) return true;
        auto empty = [](auto &box) { box = {}; };
        each_box(*static_cast<T *>(value), empty);
        return false;
    }

    static bool read(T &value, contents_reader reader) noexcept try {
        each_box(value, reader);
        return reader.ended_well();
    } catch (...) {
        return false;
    }
};

/* A module type, with all that it points to. It has no destructor, and so outlives every world. */
template <class T> struct description {
    static constexpr layout form = layout_of<T>();
    static_assert(form.fields <= WEFT_MAX_FIELDS,
                  "the module has too many fields: keep its array in a weft::list or a weft::box");
    static_assert(form.boxes > 0 || std::is_trivially_copyable_v<T>,
                  "a module moves by memcpy: keep what needs a destructor in a weft::box");

    weft_module type{};
    path name, field_names[form.fields + 1]{};
    weft_field fields[form.fields + 1]{};
    alignas(T) unsigned char initial[sizeof(T)]{};

    explicit description(const path &called) : name(called) {
        type.name = name.text;
        if constexpr (!std::is_empty_v<T>) describe_value();
        if constexpr (form.boxes > 0) add_hooks();
    }

    void describe_value() {
        const T *value = new (initial) T{};
        field_writer{value, fields, field_names}.add(*value, {});
        type.size = sizeof(T);
        type.align = alignof(T);
        type.fields = form.fields ? fields : nullptr;
        for (const unsigned char byte : initial)
            if (byte) type.initial = initial;
        if constexpr (form.boxes > 0) check_default(*value);
    }

    /* Every unit that takes the default value would share what it owned. */
    void check_default(const T &value) {
        bool owns = false;
        auto inspect = [&owns](const auto &box) {
            owns = owns || box.is_allocated();
            (void)*box; /* even an empty value may need memory, which `save` could not report */
        };
        each_box(value, inspect);
        if (!owns) return;
        value.~T();
        char message[sizeof name + 100];
        std::snprintf(
            message, sizeof message,
            "the default value of module %s owns something: take the initialiser off its box",
            name.text);
        throw weft::error(WEFT_INVALID, message);
    }

    void add_hooks() {
        type.destroy = box_hooks<T>::destroy;
        type.copy = box_hooks<T>::copy;
        type.save = box_hooks<T>::save;
        type.load = box_hooks<T>::load;
    }
};

template <class T> struct plain_module : description<T> {
    plain_module() : description<T>(path{} / type_name<T>()) {
        if constexpr (describes_itself<T>) T::describe(this->type);
        for (weft_field &field : this->fields)
            if (field.kind == WEFT_KIND_U64 &&
                field.offset + field.size <= this->type.ends * sizeof(weft_unit))
                field.kind = WEFT_KIND_UNIT;
    }
};

template <list T> struct plain_module<T> {
    using Item = std::remove_pointer_t<decltype(T::items)>;
    static_assert(sizeof(T) == sizeof(weft::list<Item>), "a list can have no other members");
    static_assert(std::is_trivially_copyable_v<Item>, "a list's items may own nothing");

    weft_module type{};
    path name = path{} / type_name<T>();
    description<Item> item{{}};

    plain_module() {
        type.name = name.text;
        type.size = sizeof(T);
        type.align = alignof(T);
        type.item = &item.type;
        if constexpr (describes_itself<T>) T::describe(type);
        std::snprintf(item.name.text, sizeof item.name.text, "%.251s_item", type.name);
    }
};

/* A program and its shared libraries have one, if T is visible too. */
template <class T> __attribute__((visibility("default"))) const weft_module *made_type() {
    static_assert(!type_name<T>().empty() || describes_itself<T>,
                  "compilers spell the name of this type differently: derive a struct from it, or "
                  "set `name` in its `describe`");
    static const plain_module<T> made;
    return &made.type;
}

} // namespace weft_

namespace weft {

/** T's module: the one that WEFT_DECLARE or WEFT_MODULE has named, or else one that is worked out
 * from T. A member `static void describe(weft_module &)` may then amend it. */
template <class T> const weft_module *type() {
    using Bare = std::remove_const_t<T>;
    static_assert(std::is_class_v<Bare> || std::is_union_v<Bare> || std::is_enum_v<Bare>,
                  "a module must be a type of its own: wrap this one in a struct");
    static_assert(!weft_::is_filled<weft_::slot<Bare, 1>, nullptr>,
                  "typedefs give this type two modules: make each a struct of its own");
    if constexpr (weft_::is_tied<Bare>)
        return module_in(weft_::slot<Bare, 0>{});
    else
        return weft_::made_type<Bare>();
}

} // namespace weft

namespace weft_ {

/* A value that Weft reads, and does not take. A weft_value passes as it is. */
template <class T> weft_value lend(const T &value) {
    return {weft::type<T>(), std::is_empty_v<T> ? nullptr : &value};
}
inline weft_value lend(const weft_value &value) {
    return value;
}

/* Weft has taken a value's bytes, and with them what its boxes held. */
template <class T> void disown(T &value) noexcept {
    if constexpr (!std::is_trivially_copyable_v<T>) {
        auto forget = []<class Box>(Box &box) { new (&box) Box; };
        each_box(value, forget);
    }
}

} // namespace weft_

#endif
