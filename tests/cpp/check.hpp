/* Checks that end the program, from any thread. */
#ifndef WEFT_TESTS_CPP_CHECK_HPP
#define WEFT_TESTS_CPP_CHECK_HPP

#include <weft/weft.hpp>

#include <cstdlib>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : check_failed(__FILE__, __LINE__, #__VA_ARGS__))
/* The statement throws a weft::error with that status, whose message holds the text. */
#define CHECK_THROWS(status, text, ...) CHECK(throws(status, text, [&] { __VA_ARGS__; }))

[[noreturn]] inline void check_failed(const char *file, int line, const char *what) {
    std::fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, what,
                 weft_last_error());
    std::abort();
}

template <class Action> bool throws(weft_status status, const char *text, Action action) try {
    action();
    return false;
} catch (const weft::error &error) {
    return error.status() == status && std::strstr(error.what(), text);
}

/* Chaos spreads even a small world over the threads. */
class chaotic_pool {
  public:
    explicit chaotic_pool(unsigned threads) {
        const weft_pool_desc desc{.threads = threads, .chaos = threads};
        raw_ = weft::check(weft_pool_create(&desc));
    }
    chaotic_pool(const chaotic_pool &) = delete;
    ~chaotic_pool() {
        weft_pool_destroy(raw_);
    }
    operator weft_pool *() const {
        return raw_;
    }

  private:
    weft_pool *raw_;
};

inline void ignore_log(weft_status, const char *, void *) {}

#endif
