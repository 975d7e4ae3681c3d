#pragma once

#include "app/arrow/kept.h"
#include "app/arrow/parent.h"

#include <arrow/util/compression.h>

#include <list>

namespace tg::columnar {

/// One buffer of a record batch. Arrow's own reader takes in a whole batch, which may be all of a large file,
/// so this reads any part, and decompresses no further than that.
class IpcBuffer final : public Keepable {
public:
    IpcBuffer(int64_t offset, int64_t storedSize, arrow::Compression::type codec);

    /// Valid until the next call.
    std::string_view view(int64_t offset, int64_t length);
    int64_t memoryBytes() const override;

private:
    /// A decompressor on its way through the buffer.
    struct Pass {
        std::shared_ptr<arrow::util::Decompressor> decompressor;
        int64_t input = 0;
        /// The last that it has given, and where those begin.
        std::string bytes;
        int64_t offset = 0;
    };

    void decompress(Pass& pass, int64_t length);

    int64_t m_begin;
    int64_t m_end;
    int64_t m_size;
    std::unique_ptr<arrow::util::Codec> m_codec;
    Window m_window;
    /// Several threads of the program may be streaming different parts. The newest is first.
    std::list<Pass> m_passes;
    int64_t m_largestView = 0;
};

} // namespace tg::columnar
