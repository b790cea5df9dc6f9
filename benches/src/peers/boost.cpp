// Boost.Bloom behind a C interface, for boost.rs. Each call takes a whole batch of keys, so that the
// loop is compiled with the filter's code, as a C++ user's would be.

#include <boost/bloom.hpp>
#include <cstddef>
#include <cstdint>

namespace {

using std::size_t;
using std::uint64_t;

// Takes memory from the Rust side's allocator.
template <class T> struct Allocator {
    using value_type = T;
    void* (*take)(size_t);
    void (*give_back)(void*, size_t);

    T* allocate(size_t count) { return static_cast<T*>(take(count * sizeof(T))); }
    void deallocate(T* block, size_t count) { give_back(block, count * sizeof(T)); }
    bool operator==(const Allocator&) const = default;
};
using Memory = Allocator<unsigned char>;

struct Filter {
    virtual ~Filter() = default;
    virtual boost::span<unsigned char> array() = 0;
    virtual void insert_singly(const uint64_t* keys, size_t len) = 0;
    virtual void insert_bulk(const uint64_t* keys, size_t len) = 0;
    virtual void query_singly(const uint64_t* keys, size_t len, bool* found) const = 0;
    virtual void query_bulk(const uint64_t* keys, size_t len, bool* found) const = 0;
};

// The default hash of an integer is the integer, which the filter mixes with one multiply.
template <class Subfilter> struct WithLayout final : Filter {
    boost::bloom::filter<uint64_t, 1, Subfilter, 0, boost::hash<uint64_t>, Memory> filter;

    WithLayout(size_t keys, double rate, Memory memory) : filter(keys, rate, memory) {}

    boost::span<unsigned char> array() override { return filter.array(); }

    // `flatten` inlines all of Boost into each loop. The filter is moved to a local so that the
    // compiler knows that no store changes its fields, and keeps them in registers.
    [[gnu::flatten]] void insert_singly(const uint64_t* keys, size_t len) override {
        auto local = std::move(filter);
        for (size_t at = 0; at < len; ++at) local.insert(keys[at]);
        filter = std::move(local);
    }

    [[gnu::flatten]] void insert_bulk(const uint64_t* keys, size_t len) override {
        auto local = std::move(filter);
        local.insert(keys, keys + len);
        filter = std::move(local);
    }

    [[gnu::flatten]] void query_singly(const uint64_t* keys, size_t len, bool* __restrict found) const override {
        for (size_t at = 0; at < len; ++at) found[at] = filter.may_contain(keys[at]);
    }

    [[gnu::flatten]] void query_bulk(const uint64_t* keys, size_t len, bool* __restrict found) const override {
        filter.may_contain(keys, keys + len, [&found](uint64_t, bool answer) { *found++ = answer; });
    }
};

} // namespace

extern "C" {

Filter* boost_bloom_new(size_t layout, size_t keys, double rate, void* (*take)(size_t),
                        void (*give_back)(void*, size_t)) noexcept {
    using namespace boost::bloom;
    Memory memory{take, give_back};
    switch (layout) {
    case 0: return new WithLayout<fast_multiblock32<8>>(keys, rate, memory);
    case 1: return new WithLayout<block<uint64_t, 3>>(keys, rate, memory);
    case 2: return new WithLayout<block<uint64_t, 4>>(keys, rate, memory);
    case 3: return new WithLayout<block<uint64_t, 5>>(keys, rate, memory);
    default: return nullptr;
    }
}

void boost_bloom_delete(Filter* filter) noexcept { delete filter; }

unsigned char* boost_bloom_array(Filter* filter, size_t* len) noexcept {
    *len = filter->array().size();
    return filter->array().data();
}

void boost_bloom_insert(Filter* filter, bool bulk, const uint64_t* keys, size_t len) noexcept {
    bulk ? filter->insert_bulk(keys, len) : filter->insert_singly(keys, len);
}

void boost_bloom_query(const Filter* filter, bool bulk, const uint64_t* keys, size_t len,
                       bool* found) noexcept {
    bulk ? filter->query_bulk(keys, len, found) : filter->query_singly(keys, len, found);
}
}
