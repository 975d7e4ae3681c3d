#include "core/formats/twml/record_arrays.h"

#include "core/engine/sparse_reader.h"
#include "core/formats/picture/seen_picture.h"
#include "core/formats/twml/decoders/decoder.h"
#include "core/formats/twml/feature_arrays.h"
#include "core/formats/twml/items.h"
#include "core/text/text.h"

namespace tg::twml {
namespace {

/// The inspector shows a sparse continuous feature as the map that it is.
Attributes firstPairs(const Items& pairs) {
    constexpr int64_t most = 100;
    Attributes fields;
    const char* at = pairs.data;
    for (int64_t i = 0; i < std::min(pairs.count, most); ++i, at += sizeof(double)) {
        const std::string_view key = takeString(at);
        fields.emplace_back(key, qFromBigEndian<double>(at));
    }
    return fields;
}

/// The picture in an array's only string, as it is seen.
Array pictureInRecord(Array stored, const Bytes& file, const std::string& place) {
    stored.isBinary = true;
    const Result<PictureHeader> header = attempt([&] { return readPictureHeader(file); });
    Array picture = header ? seenPicture(StoredFile{memorySource(file)}, *header)
                           : Array{.layout = Unreadable{header.error().within(place), "image"}};
    picture.name = stored.name;
    picture.header = stored.header;
    picture.header.emplace_back("encoding", pictureFormatOf(file.text()));
    if (header)
        picture.header.emplace_back("mode", header->mode);
    if (header && header->frames > 1)
        picture.notes.push_back(fmt::format("it is the first of {}", formatCount(header->frames, "frame")));
    picture.raw = std::make_shared<const Array>(std::move(stored));
    return picture;
}

} // namespace

std::string placeOf(int64_t record, int64_t offset) {
    return fmt::format("record {} at offset {}", record, offset);
}

void forEachRecordIn(const RecordIndex& index, int64_t first, int64_t end, Job& job,
                     const std::function<void(const Record&, int64_t, int64_t)>& visit) {
    Decoder decoder(index.file().container);
    while (first < end) {
        const auto [place, runEnd] = index.peek([&](const Contents& contents) {
            const size_t run = contents.runOf(first);
            const bool isLast = run + 1 == contents.runs.size();
            return std::pair(contents.runs[run],
                             isLast ? contents.total.records : contents.runs[run + 1].firstRecord);
        });
        int64_t number = place.firstRecord;
        const auto offer = [&](const Record& record, int64_t offset) {
            if (number >= first && number < end)
                visit(record, number, offset);
            ++number;
        };
        decoder.forEachRecord(index.file().readRun(place.offset, place.length, job), job, offer);
        if (number < runEnd) {
            const Error lost(ErrorKind::Damaged, "its length is damaged");
            offer({.fault = &lost}, place.offset + place.length);
        }
        first = runEnd;
    }
}

Array arrayOfValue(std::string name, const Record& record, const Value* value, int64_t number,
                   int64_t offset) {
    if (!value)
        return {.name = std::move(name),
                .layout = Unreadable{record.fault->within(placeOf(number, offset)), "unknown"}};

    const auto shape = record.shapeOf(*value);
    Array array{.name = std::move(name), .dtype = value->items.dtype, .shape = {shape.begin(), shape.end()}};
    if (!value->name)
        array.header.emplace_back("id", value->key.id);
    array.header.append(
        {{"kind", kindName(value->kind)}, {"record type", record.type}, {"record offset", offset}});
    if (value->isShared)
        array.header.emplace_back("shared", "by all records of its batch");
    if (value->fault) {
        array.layout =
            Unreadable{value->fault->within(placeOf(number, offset)), value->items.data ? "" : "unknown"};
        return array;
    }

    BlockBuilder builder(array.dtype);
    appendItems(value->items, builder);
    Block values = builder.finish();
    if (value->kind == Kind::SparseTensor) {
        BlockBuilder indices(DType::Int64);
        appendIndices(*value, std::nullopt, indices);
        SparseEntries entries{indices.finish(), values};
        entries.indices.shape = {values.count(), value->rank};
        array.layout = sparseLayout(entries);
        array.header.emplace_back("stored entries", ItemCount{values.count()});
        return array;
    }
    values.shape = array.shape;
    array.layout = arrayOf({}, values)->layout;
    if (value->items.packing == Packing::ValuesOfPairs)
        array.attributes = firstPairs(value->items);
    if (!beginsWithPicture(value->items))
        return array;
    if (values.count() == 1)
        return pictureInRecord(std::move(array), values.data, placeOf(number, offset));
    return array.shape.size() <= 2 && array.shape[0] == values.count() ? picturesInRecords(std::move(array))
                                                                       : array;
}

} // namespace tg::twml
