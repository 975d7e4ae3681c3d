#include "core/formats/twml/twml.h"

#include "core/formats/twml/decoders/event_decoder.h"
#include "core/formats/twml/decoders/thrift_decoder.h"
#include "core/formats/twml/record_source.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QtEndian>

#include <filesystem>
#include <numeric>

namespace tg::twml {
namespace {

constexpr std::string_view lzopMagic{"\x89LZO\0\r\n\x1a\n", 9};

bool beginsBareRecords(const Input& input, Job& job) {
    const std::string_view head = input.head;
    const size_t emptyRecords = head.find_first_not_of('\0');
    if (emptyRecords == std::string_view::npos) // Zeros alone might be anything.
        return false;
    // IDX begins like two empty records. Its third byte may be a Thrift type, and its fourth is
    // 0, as in a field's id, only for rank 0: at most 12 bytes.
    if (emptyRecords == 2 && (head.size() <= 12 || head[3] != 0))
        return false;
    const std::string_view rest = head.substr(emptyRecords);
    if (rest.size() < 4 || static_cast<uint8_t>(rest[0]) > 0x10) // No Thrift type is.
        return false;
    // A long unknown field may come first.
    return beginsThriftRecord(rest) || (emptyRecords == 0 && std::ssize(head) == KiB &&
                                        beginsThriftRecord(input.file.bytes->peek(0, 64 * KiB, job)));
}

/// So that damage to a file's first bytes costs one block or record, and not the file.
std::optional<Container> damagedContainerOf(const Input& input, Job& job) {
    const std::string_view head = input.head;
    if (head.size() < blockMarker.size())
        return std::nullopt;
    if (std::inner_product(blockMarker.begin(), blockMarker.end(), head.begin(), 0, std::plus(),
                           std::not_equal_to()) <= 2)
        return Container::Blocks;
    const auto length = qFromLittleEndian<qint64>(head.data());
    if (length > 0 && length <= MiB &&
        beginsTfRecord(input.file.bytes->peek(tfRecordHeadBytes + length + 4, tfRecordHeadBytes, job)))
        return beginsEventLog(head.substr(tfRecordHeadBytes)) ? Container::EventLog : Container::TfRecord;
    return std::nullopt;
}

std::optional<Container> containerOf(const Input& input, Job& job) {
    if (input.head.starts_with(blockMarker))
        return Container::Blocks;
    if (beginsTfRecord(input.head))
        return beginsEventLog(std::string_view(input.head).substr(tfRecordHeadBytes)) ? Container::EventLog
                                                                                      : Container::TfRecord;
    return beginsBareRecords(input, job) ? Container::BackToBack : damagedContainerOf(input, job);
}

bool recognises(const Input& input, Job& job) {
    return input.file.bytes && (input.head.starts_with(lzopMagic) || containerOf(input, job));
}

void readNamesBeside(const Input& input, RecordSource& source, Job& job) {
    const std::filesystem::path path(input.key);
    for (const std::string& stem :
         {std::string("data_spec"), std::string("feature_spec"), std::string("feature_names"),
          std::string("features"), std::string("names"), path.filename().string() + ".names"}) {
        for (const char* extension : {".json", ".yaml", ".yml", ".txt"}) {
            const std::string name = stem + extension;
            const auto outcome = attempt([&] {
                if (const StoredFile file = input.store->open(path.parent_path() / name, job); file.bytes)
                    source.readNames(file, name, job);
            });
            job.checkCancelled();
            // Many servers answer 403 for a file that is not there.
            if (!outcome && !input.store->canList() && outcome.error().kind() == ErrorKind::Io)
                continue;
            // The records are sound without their names.
            if (!outcome && name != path.filename())
                source.warn({ErrorKind::Unsupported, fmt::format("the names in {} are not used: {}",
                                                                 inQuotes(name), outcome.error().message())});
        }
    }
}

SourcePtr open(const Input& input, Job& job) {
    if (input.head.starts_with(lzopMagic))
        fail(ErrorKind::Unsupported,
             "it is compressed with lzop; unpack it with 'lzop -d FILE' and open the result");
    const auto source = std::make_shared<RecordSource>(RecordFile{input.file.bytes, *containerOf(input, job)},
                                                       input.file.storage);
    source->reach(1, job);
    // A file of which nothing can be read is an error, not an empty list.
    if (const RowCount count = source->rowCount(); count.isFinal && count.arrays == 0 && count.rows <= 1) {
        if (const std::vector<Error> faults = source->problems(job); !faults.empty())
            throw faults.front();
    }
    if (input.store && source->format() == "twml")
        readNamesBeside(input, *source, job);
    return source;
}

} // namespace
} // namespace tg::twml

const tg::Format tg::twmlFormat{twml::recognises, twml::open};
