#include "app/hdf5/filters.h"

#include "app/hdf5/parent.h"
#include "core/formats/hdf5/filter_ids.h"

namespace tg::hdf5 {
namespace {

/// Gives the decoded size, or 0 on failure.
template <FilterId id>
size_t runFilter(unsigned, size_t count, const unsigned* parameters, size_t size, size_t* room,
                 void** buffer) {
    const auto outcome = capture([&] {
        wire::Decoding decoding;
        decoding.mutable_filter()->set_id(id);
        decoding.mutable_filter()->mutable_parameters()->Add(parameters, parameters + count);
        decoding.set_data(static_cast<const char*>(*buffer), size);
        const std::string decoded = haveDecoded(std::move(decoding));
        void* out = H5allocate_memory(decoded.size() + 1, false);
        if (!out)
            throw std::bad_alloc();
        H5free_memory(std::exchange(*buffer, out));
        return *room = decoded.copy(static_cast<char*>(out), decoded.size());
    });
    if (!outcome)
        noteCause(outcome.error());
    return outcome ? *outcome : 0;
}

void add(FilterId id, H5Z_func_t run) {
    const H5Z_class2_t filter{
        .version = H5Z_CLASS_T_VERS, .id = id, .decoder_present = 1, .name = "", .filter = run};
    checked(H5Zregister(&filter));
}

/// libhdf5 does not tell a filter its own number, so each has a function of its own.
template <size_t... i> void addEach(std::index_sequence<i...>) {
    (add(pluginFilters[i], runFilter<pluginFilters[i]>), ...);
}

} // namespace

void registerFilters() {
    addEach(std::make_index_sequence<pluginFilters.size()>());
}

} // namespace tg::hdf5
