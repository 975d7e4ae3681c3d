#include "app/hdf5/filters.h"

#include "app/hdf5/library.h"
#include "core/base/limits.h"
#include "core/formats/hdf5/filter_ids.h"
#include "core/io/codecs/codecs.h"

#include <blosc.h>
#include <liblzf/lzf.h>
#include <zstd.h>

#include <span>

namespace tg::hdf5 {
namespace {

using Stored = std::span<const char>;

struct Codec {
    /// Room enough for what the data decodes to.
    size_t (*bound)(Stored);
    /// The decoded size, or 0 on failure.
    size_t (*decode)(Stored, void* out, size_t room);
};

constexpr Codec lzf{[](Stored in) { return std::min<size_t>(in.size() * bestLzfRatio, limits::chunkBytes); },
                    [](Stored in, void* out, size_t room) -> size_t {
                        return lzf_decompress(in.data(), in.size(), out, room);
                    }};

constexpr Codec blosc{[](Stored in) {
                          size_t size = 0;
                          return blosc_cbuffer_validate(in.data(), in.size(), &size) == 0 ? size : 0;
                      },
                      [](Stored in, void* out, size_t room) -> size_t {
                          return std::max(0, blosc_decompress_ctx(in.data(), out, room, 1));
                      }};

constexpr Codec zstd{[](Stored in) -> size_t { return ZSTD_getFrameContentSize(in.data(), in.size()); },
                     [](Stored in, void* out, size_t room) {
                         const size_t size = ZSTD_decompress(out, room, in.data(), in.size());
                         return ZSTD_isError(size) != 0 ? 0 : size;
                     }};

template <const Codec& codec>
size_t runFilter(unsigned, size_t, const unsigned*, size_t storedSize, size_t* room, void** buffer) {
    const Stored stored(static_cast<const char*>(*buffer), storedSize);
    const size_t bound = codec.bound(stored);
    void* out = bound > 0 && bound <= limits::chunkBytes ? H5allocate_memory(bound, false) : nullptr;
    const size_t size = out ? codec.decode(stored, out, bound) : 0;
    H5free_memory(size > 0 ? std::exchange(*buffer, H5resize_memory(out, size)) : out);
    if (size > 0)
        *room = size;
    return size;
}

void add(FilterId id, const char* name, H5Z_func_t run) {
    const H5Z_class2_t filter{
        .version = H5Z_CLASS_T_VERS, .id = id, .decoder_present = 1, .name = name, .filter = run};
    checked(H5Zregister(&filter));
}

} // namespace

void registerFilters() {
    add(Lzf, "lzf", runFilter<lzf>);
    add(Blosc, "blosc", runFilter<blosc>);
    add(Zstd, "zstd", runFilter<zstd>);
}

} // namespace tg::hdf5
