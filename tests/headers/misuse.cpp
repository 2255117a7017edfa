/* Each misuse of <weft/weft.hpp> stops the compiler, with a message that names the cure. */
#include <weft/weft.hpp>

#include <string>
#include <unordered_set>

struct Plain {
    int n;
};
struct Tag {};
template <class T> struct Holder { T held; };
struct Pointer : Holder<int *> {};

class Private {
    int n;
};
struct Unsaved {
    weft::box<Private> box;
};
struct Unordered {
    weft::box<std::unordered_set<int>> box;
};
struct Destructor {
    int n;
    ~Destructor();
};
struct Named {
    weft::box<std::string> name;
};
struct Names : weft::list<Named> {};

typedef struct Vector {
    float x;
} Force;
WEFT_DECLARE(Vector);
WEFT_DECLARE(Force);

struct Bare {
    std::string text;
};

void misuse_types() {
    weft::type<float>();       /* says: wrap this one in a struct */
    weft::type<Holder<int>>(); /* says: derive a struct from it */
    weft::type<Force>();       /* says: typedefs give this type two modules */
    weft::type<Bare>();        /* says: a struct, in a weft::box */
    weft::type<Pointer>();     /* says: a pointer in a module */
    weft::type<Private>();     /* says: with WEFT_MODULE */
    weft::type<Unsaved>();     /* says: void keep( */
    weft::type<Unordered>();   /* says: use std::map or std::set */
    weft::type<Destructor>();  /* says: what needs a destructor */
    weft::type<Names>();       /* says: items may own nothing */
}

void misuse_systems(weft::world_ref world, weft::chunk chunk) {
    world.each("", [n = 0](Plain &) mutable { n++; }); /* says: cannot be mutable */
    world.each("", [](Plain &, std::span<Named>) {});  /* says: one row or spans */
    world.each("", [](const Tag &) {});                /* says: take weft::with<Tag> */
    chunk.send(WEFT_EVERYONE, Named{});                /* says: a message may own nothing */
}
