#include "core/engine/tiles.h"
#include "core/formats/numpy/npy.h"
#include "core/formats/vineyard/client/upload.h"
#include "core/formats/vineyard/vineyard.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <map>

// Tensors are spelt as the Python client spells them.
namespace tg::vineyard {
namespace {

struct Contents {
    std::string argument; ///< The T of "vineyard::Tensor<T>".
    std::string valueType;
    std::string descr;
    std::string buffer; ///< As JSON.
    int64_t bytes = 0;
};

Contents putItems(const ExportItem& item, Upload& upload, Job& job) {
    const NpyEncoder encoder(item, job);
    const auto type = std::get<NumpyItemType>(parseNumpyType(encoder.descr()));
    std::string valueType(dtypeName(type.dtype));
    if (type.dtype == DType::String) // Python cannot read its own name for bytes, "bytes40".
        valueType = type.encoding == Encoding::PaddedBytes ? encoder.descr().substr(1)
                                                           : fmt::format("str{}", 8 * type.size);
    static const std::map<DType, std::string> inCpp{
        {DType::Int32, "int"}, {DType::Float32, "float"}, {DType::Float64, "double"}};
    return {inCpp.contains(type.dtype) ? inCpp.at(type.dtype) : valueType, valueType, encoder.descr(),
            upload.blob(encoder.valueBytes(),
                        [&](const Upload::Write& write) { encoder.streamValues(write, job); }),
            encoder.valueBytes()};
}

/// Writes where each string ends, after a first 0, and gives the last of these.
int64_t streamOffsets(const ExportItem& item, const Upload::Write& write, Job& job) {
    int64_t end = 0;
    write({reinterpret_cast<const char*>(&end), sizeof end});
    Turnstile writers;
    forEachTile(*item.array, item.slice.box, TileOrder::RowMajor, job, [&](const Tile& tile) {
        Block ends = Block::allocate(DType::Int64, {tile.block.count()});
        writers.pass(tile.number, job, [&] {
            for (int64_t i = 0; int64_t & offset : ends.writable<int64_t>())
                offset = end += std::ssize(tile.block.stringAt(i++));
            write(ends.data.text());
        });
        job.advance(-tile.block.count()); // Progress counts the pass over the characters.
    });
    return end;
}

Bytes charactersOf(const Tile& tile) {
    const auto* offsets = reinterpret_cast<const int64_t*>(tile.block.offsets.data());
    return tile.block.data.part(offsets[0], offsets[tile.block.count()] - offsets[0]);
}

Contents putArrowStrings(const ExportItem& item, Upload& upload, Job& job) {
    const int64_t count = elementCount(item.slice.shape());
    const int64_t offsetBytes = checkedMultiply(checkedAdd(count, 1), sizeof(int64_t));
    int64_t textBytes = 0;
    const std::string offsets = upload.blob(
        offsetBytes, [&](const Upload::Write& write) { textBytes = streamOffsets(item, write, job); });
    const std::string text = upload.blob(textBytes, [&](const Upload::Write& write) {
        streamInOrder(*item.array, item.slice.box, job, charactersOf, write);
    });
    const int64_t bytes = offsetBytes + textBytes;
    const ObjectId array = upload.object("vineyard::BaseBinaryArray<arrow::LargeStringArray>", bytes,
                                         {{"length_", std::to_string(count)},
                                          {"offset_", "0"},
                                          {"null_count_", "0"},
                                          {"buffer_offsets_", offsets},
                                          {"buffer_data_", text},
                                          {"null_bitmap_", upload.blob(0, {})}});
    return {"std::string", "string", "str", jsonObject({{"id", jsonString(idText(array))}}), bytes};
}

ObjectId putTensor(const ExportItem& item, Upload& upload, Job& job) {
    const Shape shape = item.slice.shape();
    // Python flattens Arrow's strings, so other ranks are NumPy's strings of fixed width, as its own are.
    const Contents contents = item.array->dtype == DType::String && shape.size() == 1
                                  ? putArrowStrings(item, upload, job)
                                  : putItems(item, upload, job);
    const ObjectId tensor =
        upload.object(fmt::format("vineyard::Tensor<{}>", contents.argument), contents.bytes,
                      {{"value_type_", jsonString(contents.valueType)},
                       {"value_type_meta_", jsonString(contents.descr)},
                       {"shape_", jsonString(formatIndex(shape))},
                       {"partition_index_", jsonString("[]")},
                       {"order_", jsonString(R"("C")")},
                       {"buffer_", contents.buffer}});
    upload.persist(tensor);
    return tensor;
}

} // namespace

void requireUsableName(const std::string& name) {
    if (name.empty() || !isUtf8(name) || name.find('\0') != std::string::npos)
        fail(ErrorKind::Usage, "a name in Vineyard must be text, and not empty");
    // As the first name of a store, one of these turns its table into a list that refuses all others.
    if (name == "-" || name.find_first_not_of("0123456789") == std::string::npos)
        fail(ErrorKind::Usage,
             "Vineyard would take the name {} for a position in a list; give one with a letter",
             inQuotes(name));
}

bool hasName(const Location& location, const std::string& name, Job& job) {
    return within(printable(location.text()),
                  [&] { return Connection(Address::of(location), job).lookUp(name, job).has_value(); });
}

void putTensors(const ExportRequest& request, const Location& location, Job& job) {
    for (const ExportItem& item : request.items)
        requireUsableName(item.name);
    Upload upload(Address::of(location), job);
    std::vector<ObjectId> tensors;
    for (const ExportItem& item : request.items)
        tensors.push_back(putTensor(item, upload, job));
    job.checkCancelled();
    for (size_t i = 0; i < tensors.size(); ++i)
        upload.name(tensors[i], request.items[i].name);
}

} // namespace tg::vineyard
