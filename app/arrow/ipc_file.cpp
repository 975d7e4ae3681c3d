#include "app/arrow/ipc_batch.h"
#include "core/formats/arrow/wire/flat_table.h"

#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>

namespace tg::columnar {
namespace {

// The fields of the tables in Arrow's File.fbs, Schema.fbs and Message.fbs.
enum FooterField { FooterSchema = 1, FooterDictionaries, FooterBatches };
enum SchemaField { SchemaFields = 1 };
enum FieldField { FieldDictionary = 4, FieldChildren };
enum DictionaryField { DictionaryId, DictionaryData, DictionaryIsDelta };
enum BatchField { BatchLength, BatchNodes, BatchBuffers, BatchCompression, BatchViewBuffers };

FlatTable required(const std::optional<FlatTable>& table) {
    if (!table)
        failDamaged("a header is incomplete");
    return *table;
}

template <typename T> std::vector<T> structsIn(const FlatTable& table, int field) {
    const std::string_view bytes = table.items(field, sizeof(T));
    std::vector<T> all(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(all.data()), bytes.size());
    return all;
}

arrow::Compression::type codecOf(const FlatTable& message, const FlatTable& batch) {
    if (const std::optional<FlatTable> compression = batch.table(BatchCompression)) {
        const auto codec = compression->number<uint8_t>(0);
        if (codec > 1 || compression->number<uint8_t>(1) != 0)
            fail(ErrorKind::Unsupported, "it is compressed in a way that is not supported");
        return codec == 0 ? arrow::Compression::LZ4_FRAME : arrow::Compression::ZSTD;
    }
    for (const FlatTable& pair : message.tables(message::Metadata)) {
        if (pair.items(0) == "ARROW:experimental_compression") // As Arrow 0.17 wrote it.
            return pair.items(1) == "zstd" || pair.items(1) == "ZSTD" ? arrow::Compression::ZSTD
                                                                      : arrow::Compression::LZ4_FRAME;
    }
    return arrow::Compression::UNCOMPRESSED;
}

struct KeptDictionary final : Keepable {
    Run values;
    int64_t memoryBytes() const override { return std::ssize(values.values) + 9 * values.levels[0].count; }
};

class IpcFile final : public TableFile {
public:
    IpcFile(int64_t size, bool isStream) : m_size(size) {
        isStream ? walkStream() : readFooter();
        if (!m_schema->is_native_endian())
            fail(ErrorKind::Unsupported, "it is big-endian, which is not supported");
        m_leaves = leavesOf(*m_schema);
    }
    ~IpcFile() override { dropKept(this); }

    Description describe() override {
        Description file{.metadata = metadataOf(m_schema->metadata().get()),
                         .isCutShort = m_isCutShort,
                         .surplusBytes = m_surplusBytes};
        for (const IpcBatch& batch : m_batches)
            file.groupRows.push_back(batch.rows);
        for (const Leaf& leaf : m_leaves) {
            Column& column = file.columns.emplace_back(leaf.column);
            for (size_t i = 0; i < m_batches.size() && column.problem.empty(); ++i)
                addPart(leaf, m_batches[i], column);
            column.seeksCheaply = column.codec.empty() && !column.isDictionary;
        }
        return file;
    }

    Run read(const Request& request) override {
        const Leaf& leaf = m_leaves.at(request.column);
        const IpcBatch& batch = m_batches.at(request.group);
        std::unique_ptr<KeptDictionary> dictionary;
        KeptKey key{this};
        if (leaf.column.isDictionary) {
            const std::span<const Dictionary> parts = dictionariesFor(leaf, batch);
            key = {this, parts.empty() ? -1 : parts.back().batch.number, -1 - request.column};
            if (dictionary = takeKept<KeptDictionary>(key); !dictionary) {
                dictionary = std::make_unique<KeptDictionary>();
                dictionary->values = valuesOf(leaf, parts);
            }
        }
        RunBuilder builder(leaf.column, request.skipsValues);
        BatchReader(this, batch, leaf.steps, dictionary ? &dictionary->values : nullptr, builder)
            .read(request.first, request.rows);
        if (dictionary)
            keep(key, std::move(dictionary));
        return builder.finish();
    }

    Run dictionary(const Request& request) override {
        constexpr int64_t mostEntries = 2 * MiB;
        const Leaf& leaf = m_leaves.at(request.column);
        const std::span<const Dictionary> all = dictionariesOf(leaf);
        int64_t entries = 0;
        for (const Dictionary& part : all)
            entries += std::min(part.batch.rows, mostEntries);
        return valuesOf(leaf, entries < mostEntries ? all : all.first(0));
    }

private:
    struct Dictionary {
        IpcBatch batch;
        bool isDelta = false;
    };

    struct Message {
        std::string header; ///< Empty at the end of a stream.
        int64_t body = 0;
        int64_t end = 0;
    };

    /// Nothing if the file ends inside it.
    std::optional<Message> messageAt(int64_t offset, Window& window) const {
        int32_t length = -1;
        // Older files lack the -1 before the length.
        for (int word = 0; word < 2 && length == -1; ++word, offset += 4) {
            if (offset < 0 || m_size - offset < 4)
                return std::nullopt;
            length = FlatTable::load<int32_t>(window.view(offset, 4), 0);
        }
        if (length < 0 || length > limits::headerBytes)
            failDamaged("a header has an impossible length");
        if (length > m_size - offset)
            return std::nullopt;
        Message found{std::string(window.view(offset, length)), offset + length};
        const int64_t body =
            length == 0 ? 0 : FlatTable::root(found.header).number<int64_t>(message::BodyLength);
        if (body < 0)
            failDamaged("a record batch has a negative size");
        if (body > m_size - found.body)
            return std::nullopt;
        found.end = found.body + body;
        return found;
    }

    void addMessage(const Message& found) {
        const FlatTable root = FlatTable::root(found.header);
        const auto kind = root.number<uint8_t>(message::HeaderKind);
        if (kind != message::RecordBatch && kind != message::DictionaryBatch)
            failDamaged("a message is neither a record batch nor a dictionary");
        const FlatTable header = required(root.table(message::Header));
        const FlatTable data = kind == message::RecordBatch ? header : required(header.table(DictionaryData));
        IpcBatch batch{m_messages++,
                       data.number<int64_t>(BatchLength),
                       codecOf(root, data),
                       structsIn<IpcBatch::Node>(data, BatchNodes),
                       structsIn<IpcBatch::Extent>(data, BatchBuffers),
                       structsIn<int64_t>(data, BatchViewBuffers)};
        if (batch.rows < 0)
            failDamaged("a record batch has a negative size");
        for (auto& [offset, size] : batch.buffers) {
            if (size < 0 || (size > 0 && (offset < 0 || size > found.end - found.body - offset)))
                failDamaged("a buffer lies outside its record batch");
            offset = size > 0 ? offset + found.body : 0;
        }
        for (int64_t sum = 0; int64_t & count : batch.viewBuffers) {
            if (count < 0 || count > std::ssize(batch.buffers))
                failDamaged("a record batch does not match the schema");
            count = sum += count;
        }
        if (kind == message::RecordBatch)
            m_batches.push_back(std::move(batch));
        else
            m_dictionaries[header.number<int64_t>(DictionaryId)].push_back(
                {std::move(batch), header.number<uint8_t>(DictionaryIsDelta) != 0});
    }

    /// Arrow has verified the schema by now.
    void noteDictionaryIds(const std::vector<FlatTable>& fields) {
        for (const FlatTable& field : fields) {
            const std::optional<FlatTable> dictionary = field.table(FieldDictionary);
            m_dictionaryIds.push_back(dictionary ? dictionary->number<int64_t>(DictionaryId) : 0);
            if (!dictionary)
                noteDictionaryIds(field.tables(FieldChildren));
        }
    }

    void walkStream() {
        Window window(m_size);
        std::optional<Message> next = messageAt(0, window);
        if (!next)
            fail(ErrorKind::Truncated, "the file is truncated: it ends inside its schema");
        arrow::ipc::DictionaryMemo memo;
        m_schema = checked(arrow::ipc::ReadSchema(requestedFile(m_size).get(), &memo));
        noteDictionaryIds(
            required(FlatTable::root(next->header).table(message::Header)).tables(SchemaFields));
        while (next->end < m_size && (next = messageAt(next->end, window)) && !next->header.empty())
            addMessage(*next);
        m_isCutShort = !next;
        m_surplusBytes = next ? m_size - next->end : 0;
    }

    void readFooter() {
        struct Block {
            int64_t offset;
            int64_t headerSize;
            int64_t bodySize;
        };
        constexpr int64_t trailer = 10;
        const auto length = FlatTable::load<int32_t>(readFile(m_size - trailer, 4), 0);
        if (length <= 0 || length > std::min(m_size - trailer, limits::headerBytes))
            failDamaged("its footer has an impossible length");
        const std::string bytes = readFile(m_size - trailer - length, length + trailer);
        auto options = arrow::ipc::IpcReadOptions::Defaults();
        options.memory_pool = memoryPool();
        options.use_threads = false;
        options.ensure_native_endian = false;
        // Given the file itself, Arrow would read the footer on a thread of its own.
        const auto tail = std::make_shared<arrow::io::BufferReader>(
            arrow::Buffer::FromString(std::string(8, '\0') + bytes));
        m_schema = checked(arrow::ipc::RecordBatchFileReader::Open(tail, options))->schema();
        const FlatTable footer = FlatTable::root(bytes);
        noteDictionaryIds(required(footer.table(FooterSchema)).tables(SchemaFields));
        Window window(m_size);
        for (const int field : {FooterDictionaries, FooterBatches}) {
            for (const Block& block : structsIn<Block>(footer, field)) {
                const std::optional<Message> found = messageAt(block.offset, window);
                if (!found)
                    failDamaged("a record batch reaches beyond the end of the file");
                addMessage(*found);
            }
        }
    }

    std::span<const Dictionary> dictionariesOf(const Leaf& leaf) {
        return m_dictionaries[m_dictionaryIds.at(leaf.steps.back().node)];
    }

    /// Those that are in force at a batch.
    std::span<const Dictionary> dictionariesFor(const Leaf& leaf, const IpcBatch& batch) {
        const std::span<const Dictionary> all = dictionariesOf(leaf);
        const auto end = std::ranges::partition_point(
            all, [&](const Dictionary& part) { return part.batch.number < batch.number; });
        auto first = end;
        while (first != all.begin() && (--first)->isDelta) {
        }
        return {first, end};
    }

    Run valuesOf(const Leaf& leaf, std::span<const Dictionary> parts) const {
        Column flat = leaf.column;
        flat.lengths.clear();
        RunBuilder builder(flat);
        const std::array steps{Step{leaf.type}};
        for (const Dictionary& part : parts)
            BatchReader(this, part.batch, steps, nullptr, builder).read(0, part.batch.rows);
        return builder.finish();
    }

    void addPart(const Leaf& leaf, const IpcBatch& batch, Column& column) {
        if (batch.nodeOf(leaf.steps[0]).length < batch.rows)
            failDamaged("a column is shorter than its record batch");
        Part& part = column.parts.emplace_back();
        bool isOfRows = true;
        const auto noteNulls = [&](bool hasNulls) {
            column.values = hasNulls ? Presence::Gappy : column.values;
            column.rows = hasNulls && isOfRows ? Presence::Gappy : column.rows;
        };
        for (const Step& step : leaf.steps) {
            const IpcBatch::Node& node = batch.nodeOf(step);
            noteNulls(node.nulls != 0 || (step.type->id() == arrow::Type::NA && node.length > 0));
            part.entries = node.length;
            const bool isLeaf = &step == &leaf.steps.back();
            isOfRows = isOfRows && (isLeaf || step.type->id() == arrow::Type::STRUCT);
            int64_t buffers =
                step.type->id() == arrow::Type::NA ? 0 : std::ssize(step.type->layout().buffers);
            if (isView(*step.type) && batch.bufferOf(step, 0) >= 0)
                buffers += batch.viewBuffers[step.viewsBefore] -
                           (step.viewsBefore > 0 ? batch.viewBuffers[step.viewsBefore - 1] : 0);
            for (int64_t own = 0; own < buffers; ++own) {
                const int64_t size = batch.buffers[batch.bufferOf(step, own)].size;
                part.bytes += size;
                column.surveyBytes += isLeaf && own > 0 && !column.isDictionary ? 0 : size;
            }
        }
        if (column.isDictionary) {
            for (const Dictionary& entries : dictionariesFor(leaf, batch))
                noteNulls(entries.batch.nodeOf({}).nulls != 0);
        }
        column.storedBytes += part.bytes;
        if (batch.codec != arrow::Compression::UNCOMPRESSED) {
            constexpr int64_t usualRatio = 3;
            column.codec = arrow::util::Codec::GetCodecAsString(batch.codec);
            part.bytes *= column.dtype == DType::String ? usualRatio : 1;
        }
    }

    int64_t m_size;
    std::shared_ptr<arrow::Schema> m_schema;
    std::vector<Leaf> m_leaves;
    /// By the number of the field's node.
    std::vector<int64_t> m_dictionaryIds;
    std::map<int64_t, std::vector<Dictionary>> m_dictionaries;
    std::vector<IpcBatch> m_batches;
    int64_t m_messages = 0;
    bool m_isCutShort = false;
    int64_t m_surplusBytes = 0;
};

} // namespace

std::unique_ptr<TableFile> openIpc(int64_t size, bool isStream) {
    return std::make_unique<IpcFile>(size, isStream);
}

} // namespace tg::columnar
