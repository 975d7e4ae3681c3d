#pragma once

#include "app/arrow/ipc_buffer.h"
#include "app/arrow/leaves.h"
#include "app/arrow/run_builder.h"

#include <map>

namespace tg::columnar {

/// The header of a record batch or of a dictionary.
struct IpcBatch {
    struct Node {
        int64_t length;
        int64_t nulls;
    };
    struct Extent {
        int64_t offset;
        int64_t size;
    };

    int64_t number = 0; ///< Among the file's messages.
    int64_t rows = 0;
    arrow::Compression::type codec = arrow::Compression::UNCOMPRESSED;
    std::vector<Node> nodes;
    /// In the file.
    std::vector<Extent> buffers;
    /// For each view field, how many buffers of strings it and those before it have.
    std::vector<int64_t> viewBuffers;

    const Node& nodeOf(const Step& step) const;
    /// The place among `buffers` of the field's own buffer with this number.
    int64_t bufferOf(const Step& step, int64_t own) const;
};

/// Adds rows of one leaf of a batch to a Run.
class BatchReader {
public:
    /// `dictionary` is null unless the leaf holds indices. Buffers are kept under `owner`.
    BatchReader(const void* owner, const IpcBatch& batch, std::span<const Step> steps, const Run* dictionary,
                RunBuilder& builder)
        : m_owner(owner), m_batch(batch), m_steps(steps), m_dictionary(dictionary), m_builder(builder) {}

    void read(int64_t first, int64_t count);

private:
    /// Consecutive slots of a field.
    struct Slots {
        int64_t first = 0;
        int64_t count = 0;
        /// 0 for each that is null. Empty if none is.
        std::vector<uint8_t> marks;

        bool has(int64_t i) const { return marks.empty() || marks[i] != 0; }
    };

    std::string_view view(const Step& step, int64_t own, int64_t offset, int64_t length);
    std::vector<int64_t> integers(const Step& step, int64_t own, int64_t first, int64_t count, int width,
                                  bool isSigned = true);
    std::vector<uint8_t> bits(const Step& step, int64_t own, int64_t first, int64_t count);
    void add(size_t step, int64_t level, Slots slots);
    void addLists(size_t step, int64_t level, const Slots& slots);
    void addIndexed(const Step& step, const Slots& slots);
    void addValues(const Step& step, const Slots& slots);
    void addViews(const Step& step, const Slots& slots);

    const void* m_owner;
    const IpcBatch& m_batch;
    std::span<const Step> m_steps;
    const Run* m_dictionary;
    RunBuilder& m_builder;
    std::map<int64_t, std::unique_ptr<IpcBuffer>> m_buffers;
};

} // namespace tg::columnar
