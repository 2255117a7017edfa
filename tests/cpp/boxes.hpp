/* Boxes: copied, hashed and saved, and neither lost nor leaked when memory runs out. */
#ifndef WEFT_TESTS_CPP_BOXES_HPP
#define WEFT_TESTS_CPP_BOXES_HPP

#include "types.hpp"

#include <atomic>
#include <map>
#include <optional>
#include <vector>

/* What operator new keeps. It throws at the request for which `spared` is 0. */
inline struct { std::atomic<long> blocks, spared{-1}; } heap;

namespace boxes {

class Secret {
  public:
    Secret(int number = 0) : number_(number) {}
    int number() const {
        return number_;
    }
    void keep(auto &each) {
        each(number_);
    }

  private:
    int number_;
};

struct Entry {
    bool paid;
    std::optional<double> price;
    std::array<Secret, 2> secrets;
};

struct Name {
    int32_t rank = 7;
    weft::box<std::string> text;
};

struct Diary {
    Name authors[2];
    weft::box<std::map<std::string, std::vector<Entry>>> pages;
    weft::box<std::vector<bool>> marks;
};

inline const char *const long_text = "a name too long to fit inside a std::string";

inline Diary full_diary() {
    Diary diary{.authors = {{1, "Ada"}, {2, long_text}}};
    (*diary.pages)["monday"] = {{true, 2.5, {Secret(3), Secret(4)}}, {}};
    *diary.marks = {true, false, true};
    return diary;
}

inline void check_is_full(const Diary &diary) {
    const std::vector<Entry> &entries = diary.pages->at("monday");
    CHECK(diary.authors[1].rank == 2 && *diary.authors[1].text == long_text);
    CHECK(entries.size() == 2 && entries[0].paid && entries[0].price == 2.5 && !entries[1].price);
    CHECK(entries[0].secrets[1].number() == 4 && diary.marks->size() == 3 && diary.marks->back());
}

inline uint64_t hash_of(Name name) {
    weft::world world({.threads = 1});
    world.spawn(std::move(name));
    return weft_world_hash(world);
}

inline void test_hashes() {
    CHECK(hash_of({.text = long_text}) == hash_of({.text = long_text}));
    CHECK(hash_of({.text = "a"}) != hash_of({.text = "b"}));
    CHECK(hash_of({.rank = 8}) != hash_of({}));
    CHECK(hash_of({.text = ""}) == hash_of({}));
}

inline void test_default_that_owns() {
    struct Greeting {
        weft::box<std::string> text = "hello";
    };
    const long blocks = heap.blocks;
    CHECK_THROWS(WEFT_INVALID, "Greeting owns something", weft::type<Greeting>());
    CHECK(heap.blocks == blocks);
}

struct bytes : weft_sink {
    std::string text;
    bytes() : weft_sink{append} {}
    static void append(weft_sink *sink, const void *more, size_t size) {
        static_cast<bytes *>(sink)->text.append(static_cast<const char *>(more), size);
    }
};

/* Checkpoints hold these bytes. */
inline void test_format() {
    const Name name{.text = "Ada"};
    bytes saved;
    weft::type<Name>()->save(&name, &saved);
    CHECK(saved.text == std::string_view("\3\0\0\0\0\0\0\0Ada", 11));
}

inline bool loads(const std::string &text) {
    const long blocks = heap.blocks;
    Diary diary;
    const bool loaded = weft::type<Diary>()->load(&diary, text.data(), text.size());
    CHECK(loaded || heap.blocks == blocks);
    return loaded;
}

inline void test_damage() {
    const Diary diary = full_diary();
    bytes saved;
    weft::type<Diary>()->save(&diary, &saved);
    CHECK(loads(saved.text) && !loads(saved.text + 'x'));
    size_t refused = 0;
    for (size_t i = 0; i < saved.text.size(); i++) {
        CHECK(!loads(saved.text.substr(0, i)));
        std::string damaged = saved.text;
        damaged[i] = '\xff';
        refused += !loads(damaged);
    }
    CHECK(refused >= 6 * 8 + 7); /* every byte of its counts, and of its bools */
}

/* A step that fails for want of memory succeeds when it is tried again. */
template <class Step> void attempt(Step step) {
    try {
        return step();
    } catch (const std::bad_alloc &) {
    } catch (const weft::error &error) {
        CHECK(error.status() == WEFT_NO_MEMORY || error.status() == WEFT_CORRUPT ||
              (error.status() == WEFT_FAILED && std::strstr(error.what(), "bad_alloc")));
    }
    stop_failing();
    step();
}

/* Everything that takes, copies or gives back a box. Gives the last hash. Only the first run saves,
 * since that waits for the disk. */
inline uint64_t script(const weft_world_desc &desc, const char *file, bool saves = false) {
    std::optional<weft::world> held;
    attempt([&] { held.emplace(desc); });
    const weft::world_ref world = *held;
    weft_unit first = 0, copy = 0;
    attempt([&] {
        first = world.spawn_many(3, full_diary(), Name{.text = long_text}, types::Stops{});
    });
    attempt([&] { world.set(first, Name{.text = "short"}); });
    attempt([&] { world.set_resource(full_diary()); });
    attempt([&] { world.add_state("named", Name{.text = long_text}); });
    attempt([&] { world.set_state(first + 1, "named"); });
    attempt([&] { copy = world.clone(first); });
    attempt([&] {
        world.each({.name = "write", .spawns = true},
                   [suffix = std::string(long_text)](weft_unit unit, Name &name,
                                                     types::Stops &stops, weft::chunk chunk) {
                       name.text = "Dr " + suffix;
                       chunk.resize(stops, 100);
                       chunk.add(chunk.spawn(Name{.text = suffix}), full_diary());
                       chunk.add(unit, Name{.text = suffix}); /* skipped */
                       chunk.set(unit, Name{.text = suffix});
                   });
    });
    weft::snapshot before;
    attempt([&] { before.take(world); });
    attempt([&, tried = false]() mutable {
        if (std::exchange(tried, true)) before.restore(world); /* a failed frame uses up ids */
        world.step();
    });
    attempt([&] { before.take(world); });
    attempt([&] { world.destroy(copy); });
    attempt([&] { before.restore(world); });
    if (saves) weft::check(weft_save(world, file));
    const uint64_t hash = weft_world_hash(world);
    attempt([&] { world.destroy(copy); });
    attempt([&] { weft::check(weft_load(world, file, nullptr)); });
    attempt([&] { weft::check(weft_world_validate(world)); });
    CHECK(weft_world_hash(world) == hash);
    check_is_full(*world.peek<Diary>(copy));
    check_is_full(*world.resource<Diary>());
    CHECK(*world.peek<Name>(copy)->text == long_text &&
          world.peek<types::Stops>(copy)->count == 100);
    return hash;
}

inline void test_every_allocation_failing(const char *file) {
    const chaotic_pool pool(3);
    const uint64_t hash = script({.pool = pool}, file, true);
    const weft_world_desc desc{.threads = 1, .allocator = failing_allocator(), .log = ignore_log};
    const long blocks = heap.blocks;
    long spared = 0;
    for (bool failed = true; failed; spared++) {
        fail_requests(static_cast<size_t>(spared));
        CHECK(script(desc, file) == hash);
        failed = stop_failing();
        check_all_released();
        CHECK(heap.blocks == blocks);
    }
    CHECK(spared > 50);
    spared = 0;
    for (bool failed = true; failed; spared++) {
        heap.spared = spared;
        CHECK(script(desc, file) == hash);
        failed = heap.spared.exchange(-1) < 0;
        check_all_released();
        CHECK(heap.blocks == blocks);
    }
    CHECK(spared > 50);
}

inline void test(const char *file) {
    test_hashes();
    test_default_that_owns();
    test_format();
    test_damage();
    test_every_allocation_failing(file);
    CHECK(std::remove(file) == 0);
}

} // namespace boxes

#endif
