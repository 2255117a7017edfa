/* Worlds and snapshots. A call that fails throws weft::error. */
#ifndef WEFT_CPP_WORLD_HPP
#define WEFT_CPP_WORLD_HPP

#include <weft/cpp/system.hpp>

namespace weft {

/** The typed calls on a world that something else owns. Wherever one takes a value, a weft_value
 * will do too. */
class world_ref {
  public:
    world_ref(weft_world *raw) : raw_(raw) {}
    operator weft_world *() const {
        return raw_;
    }

    void step() const {
        check(weft_step(raw_));
    }

    /** @name Systems
     * The terms of the function's parameters are added to the description's.
     * @{ */
    template <class Function> void each(const weft_system_desc &desc, Function function) const {
        add_system(weft_::describe_system<Function>(desc), std::move(function));
    }
    template <class Function> void each(const char *name, Function function) const {
        each(named(name), std::move(function));
    }

    /** weft_run: once, now. */
    template <class Function> void run(const weft_system_desc &desc, Function function) const {
        weft_system_desc once = weft_::describe_system<Function>(desc);
        once.context = &function;
        check(weft_run(raw_, &once));
    }
    template <class Function> void run(const char *name, Function function) const {
        run(named(name), std::move(function));
    }

    /** weft_measure, for a function that takes a weft::partial<Total>. */
    template <class Total, class Function>
    Total measure(const weft_system_desc &desc, Function function) const {
        weft_system_desc once = weft_::describe_system<Function>(desc);
        once.context = &function;
        Total total{};
        check(weft_measure(raw_, &once, type<Total>(), &total));
        return total;
    }
    template <class Total, class Function>
    Total measure(const char *name, Function function) const {
        return measure<Total>(named(name), std::move(function));
    }

    /** An exclusive system, whose function takes a world_ref. */
    template <class Function> void exclusive(weft_system_desc desc, Function function) const {
        weft_::check_no_callbacks(desc);
        desc.exclusive = [](weft_world *raw, void *context) noexcept {
            try {
                (*static_cast<Function *>(context))(world_ref(raw));
            } catch (...) {
                weft_world_fail(raw, weft_::message_of_exception());
            }
        };
        add_system(desc, std::move(function));
    }
    template <class Function> void exclusive(const char *name, Function function) const {
        exclusive(named(name), std::move(function));
    }
    /** @} */

    /** @name Units
     * @{ */
    template <class... Values> weft_unit spawn(Values... values) const {
        return spawn_many(1, std::move(values)...);
    }
    template <class... Values> weft_unit spawn_many(size_t copies, Values... values) const {
        const weft_value lent[] = {weft_::lend(values)..., {}};
        const weft_unit first = check(weft_spawn_values(raw_, copies, lent, sizeof...(values)));
        (weft_::disown(values), ...);
        return first;
    }
    weft_unit clone(weft_unit original, size_t copies = 1) const {
        return check(weft_clone(raw_, original, copies));
    }
    void destroy(weft_unit unit) const {
        check(weft_destroy(raw_, unit));
    }
    template <class T> void add(weft_unit unit, T value) const {
        check(weft_add(raw_, unit, weft_::lend(value)));
        weft_::disown(value);
    }
    template <class T> void set(weft_unit unit, T value) const {
        check(weft_set(raw_, unit, weft_::lend(value)));
        weft_::disown(value);
    }
    template <class T> void remove(weft_unit unit) const {
        check(weft_remove(raw_, unit, type<T>()));
    }
    template <class T> bool has(weft_unit unit) const {
        return weft_has(raw_, unit, type<T>());
    }
    /** This and the next give nullptr if the unit is gone or lacks T. */
    template <class T> T *get(weft_unit unit) const {
        return static_cast<T *>(weft_get_raw(raw_, unit, type<T>()));
    }
    template <class T> const T *peek(weft_unit unit) const {
        return static_cast<const T *>(weft_peek_raw(raw_, unit, type<T>()));
    }
    /** @} */

    template <class T> void set_resource(T value) const {
        check(weft_resource_set(raw_, weft_::lend(value)));
        weft_::disown(value);
    }
    /** nullptr if the world does not hold it. */
    template <class T> T *resource() const {
        return static_cast<T *>(weft_resource_raw(raw_, type<T>()));
    }

    template <class... Values> void add_state(const char *name, const Values &...values) const {
        const weft_value lent[] = {weft_::lend(values)..., {}};
        check(weft_state_add_values(raw_, name, lent, sizeof...(values)));
    }
    void set_state(weft_unit unit, const char *name) const {
        check(weft_state_set(raw_, unit, name));
    }

    template <class T> void post(weft_unit to, const T &message) const {
        check(weft_post(raw_, to, weft_::lend(message)));
    }
    template <class T> void post_at(uint64_t frame, weft_unit to, const T &message) const {
        check(weft_post_at(raw_, frame, to, weft_::lend(message)));
    }

    /** For the modules of a file that nothing has named yet. */
    template <class... Types> void learn() const {
        (check(weft_world_learn(raw_, type<Types>())), ...);
    }

  protected:
    weft_world *raw_;

  private:
    static weft_system_desc named(const char *name) {
        weft_system_desc desc{};
        desc.name = name;
        return desc;
    }

    template <class Function> void add_system(weft_system_desc desc, Function function) const {
        desc.context = new Function(std::move(function));
        desc.release = [](void *context) noexcept { delete static_cast<Function *>(context); };
        const weft_status status = weft_system_add(raw_, &desc);
        if (status != WEFT_OK) desc.release(desc.context);
        check(status);
    }
};

/** A world that frees itself, and with it the functions of its systems. */
class world : public world_ref {
  public:
    world() : world_ref(check(weft_world_create(nullptr))) {}
    explicit world(const weft_world_desc &desc) : world_ref(check(weft_world_create(&desc))) {}
    world(world &&other) noexcept : world_ref(other.release()) {}
    world &operator=(world &&other) noexcept {
        weft_world_destroy(std::exchange(raw_, other.release()));
        return *this;
    }
    ~world() {
        weft_world_destroy(raw_);
    }

    /** The caller now owns it. */
    [[nodiscard]] weft_world *release() noexcept {
        return std::exchange(raw_, nullptr);
    }
};

/** A snapshot that frees itself. It is empty until it is first taken. */
class snapshot {
  public:
    snapshot() = default;
    explicit snapshot(const weft_world *from) {
        take(from);
    }
    snapshot(snapshot &&other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
    snapshot &operator=(snapshot &&other) noexcept {
        weft_snapshot_destroy(std::exchange(raw_, std::exchange(other.raw_, nullptr)));
        return *this;
    }
    ~snapshot() {
        weft_snapshot_destroy(raw_);
    }
    operator weft_snapshot *() const {
        return raw_;
    }

    /** Into the memory that it has, if any: weft_snapshot_retake. */
    void take(const weft_world *from) {
        if (raw_)
            check(weft_snapshot_retake(raw_, from));
        else
            raw_ = check(weft_snapshot_take(from));
    }
    void restore(weft_world *into) const {
        check(weft_snapshot_restore(into, raw_));
    }

  private:
    weft_snapshot *raw_ = nullptr;
};

} // namespace weft

#endif
