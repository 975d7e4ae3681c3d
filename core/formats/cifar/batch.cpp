#include "core/formats/cifar/batch.h"

#include "core/formats/pickle/pickle.h"
#include "core/formats/pickle/values/objects.h"
#include "core/text/text.h"

#include <QRegularExpression>

namespace tg::cifar {
namespace {

using pickle::Value;

constexpr int64_t side = 32;
constexpr int64_t imageBytes = 3 * side * side;

/// Each row holds an image's red plane, then its green and its blue one.
Array imagesIn(Strided rows, int64_t count, const Storage& storage) {
    const int64_t step = rows.strides[1];
    rows.strides = {rows.strides[0], side * step, step, side * side * step};
    return {.name = "images",
            .shape = {count, side, side, 3},
            .layout = std::move(rows),
            .storage = {storage.codec}};
}

/// CIFAR-100 has a coarse label before the fine one.
int64_t labelBytes(int classes) {
    return classes == 100 ? 2 : 1;
}

} // namespace

std::optional<BatchName> BatchName::of(std::string_view key) {
    std::string_view name = key.substr(key.rfind('/') + 1);
    const bool isBinary = name.ends_with(".bin");
    name.remove_suffix(isBinary ? 4 : 0);
    if (name == "train" || name == "test")
        return BatchName{100, isBinary, name == "test"};
    if (name == "test_batch")
        return BatchName{10, isBinary, true};
    if (constexpr std::string_view start = "data_batch_"; name.size() == start.size() + 1 &&
                                                          name.starts_with(start) && name.back() >= '1' &&
                                                          name.back() <= '9')
        return BatchName{10, isBinary, false, name.back() - '0'};
    return std::nullopt;
}

std::string BatchName::text() const {
    const std::string stem = classes == 100 ? (isTest ? "test" : "train")
                             : isTest       ? "test_batch"
                                            : fmt::format("data_batch_{}", number);
    return isBinary ? stem + ".bin" : stem;
}

bool Batch::seemsPublished(const BatchName& name) const {
    const bool isOfFive = classes == 10 && label.starts_with("training batch ") && label.ends_with(" of 5");
    return rows() == name.publishedRows() || isOfFive || label == "testing batch 1 of 1" ||
           (classes == 100 && label == "training batch 1 of 1");
}

bool beginsAsPickledBatch(std::string_view head) {
    static const QRegularExpression start(
        uR"(\A(?:\x80.(?:\x95.{8})?)?(?:\}|\(d).{1,40}?(?:data|labels|batch_label|filenames))"_qs,
        QRegularExpression::DotMatchesEverythingOption);
    return head.find_first_of("\x80}(") == 0 &&
           QString::fromLatin1(QByteArrayView(head.substr(0, 80))).contains(start);
}

bool looksLikeBinaryBatch(const ByteSource& file, int classes, Job& job) {
    const int64_t record = labelBytes(classes) + imageBytes;
    const std::string start = file.peek(0, 16 * record, job);
    for (size_t at = 0; at + record <= start.size(); at += record) {
        if (static_cast<uint8_t>(start[at]) >= (classes == 100 ? 20 : 10) ||
            static_cast<uint8_t>(start[at + labelBytes(classes) - 1]) >= classes)
            return false;
    }
    return !start.empty() && (classes == 10 ? std::ssize(start) >= record : file.size(job) % record == 0);
}

Batch binaryBatch(const StoredFile& file, int classes, Job& job) {
    const int64_t labels = labelBytes(classes);
    const int64_t record = labels + imageBytes;
    const int64_t size = file.bytes->size(job);
    const int64_t rows = size / record;
    const auto column = [&](const char* name, int64_t offset) {
        return Array{.name = name,
                     .shape = {rows},
                     .layout = Strided{file.bytes, offset, {record}},
                     .storage = {file.storage.codec}};
    };
    if (rows == 0)
        fail(ErrorKind::Truncated, "the file is truncated: its {} are less than one image",
             formatCount(size, "byte"));
    Batch batch{classes};
    batch.arrays.push_back(imagesIn({file.bytes, labels, {record, 1}}, rows, file.storage));
    batch.arrays.push_back(column("labels", labels - 1));
    if (classes == 100)
        batch.arrays.push_back(column("coarse_labels", 0));
    if (size % record != 0)
        batch.problem =
            Error(ErrorKind::Truncated, fmt::format("the file is truncated: after {} it ends inside another",
                                                    formatCount(rows, "image")));
    return batch;
}

Batch pickledBatch(const StoredFile& file, Job& job) {
    pickle::Stream stream(file.bytes, job);
    const pickle::Pickle pickle(stream);
    pickle::NumpyValues numpy(pickle.text(), job);
    pickle::Numbers numbers(numpy, job);
    pickle::Objects objects(numpy, numbers, job);
    // Python 3 saves the keys that it has loaded as bytes.
    std::map<std::string_view, const Value*> members;
    const auto textOf = [](const Value& value) {
        return (value.isEncodedBytes() ? value.argument(0) : value).text;
    };
    for (size_t i = 0; pickle.root().is(Value::Kind::Dict) && i < pickle.root().items.size(); i += 2)
        members[textOf(pickle.root().at(i))] = &pickle.root().at(i + 1);
    const auto take = [&](std::string_view key) {
        const auto member = members.extract(key);
        if (!member || (!pickle::isNumpyArray(*member.mapped()) && !member.mapped()->isSequence()))
            fail(ErrorKind::Damaged, "it is no batch of CIFAR: it has no list or array {}", inQuotes(key));
        const Value& value = *member.mapped();
        Array array = value.isSequence() ? objects.columnOf(value.items) : numpy.arrayOf(value);
        return array.problem() ? throw array.problem()->within(inQuotes(key)) : array;
    };
    const Array data = take("data");
    const auto* rows = std::get_if<Strided>(&data.layout);
    if (!rows || data.dtype != DType::UInt8 || data.shape.size() != 2 || data.shape[1] != imageBytes ||
        data.shape[0] == 0)
        fail(ErrorKind::Damaged, "it is no batch of CIFAR: its 'data' is {} {}", data.typeName(),
             formatShape(data.shape));
    Batch batch{members.contains("fine_labels") ? 100 : 10};
    batch.arrays.push_back(imagesIn(*rows, data.shape[0], file.storage));
    for (const std::string_view key :
         {batch.classes == 100 ? "fine_labels" : "labels", "coarse_labels", "filenames"}) {
        if (batch.arrays.size() > 1 && !members.contains(key))
            continue;
        Array& array = batch.arrays.emplace_back(take(key));
        const bool isText = array.dtype == DType::String;
        if (array.shape != Shape{batch.rows()} || !array.isRegular() || isText != (key == "filenames"))
            fail(ErrorKind::Damaged, "it has {}, but its {} is {} {}", formatCount(batch.rows(), "image"),
                 inQuotes(key), array.typeName(), formatShape(array.shape));
        array.name = key == "fine_labels" ? "labels" : key;
        array.header = {};
        array.isBinary = false;
    }
    if (const auto label = members.extract("batch_label"))
        batch.label = textOf(*label.mapped()).substr(0, 200);
    if (!members.empty())
        batch.problem =
            Error(ErrorKind::Unsupported,
                  fmt::format("its {} is not read", inQuotes(members.begin()->first.substr(0, 100))));
    else if (!stream.isAtEnd())
        batch.problem = Error(ErrorKind::Unsupported, "more follows its first pickle, and is not read");
    return batch;
}

} // namespace tg::cifar
