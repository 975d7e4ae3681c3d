#include "core/formats/format.h"

#include "core/formats/registry.h"
#include "core/formats/support/foreign.h"
#include "core/io/stores/unwrap.h"

namespace tg {
namespace {

const Format* formatOf(const Input& input, Job& job) {
    for (const Format* format : formats()) {
        if (format->recognises(input, job))
            return format;
    }
    return nullptr;
}

int64_t mostBytesOf(const ByteSourcePtr& start, Job& job) {
    // The type is named because, with bare braces, g++ 12 destroys the member twice if `peek` throws.
    const Input input{.file = StoredFile{start}, .head = start->peek(0, KiB, job)};
    for (const Format* format : formats()) {
        // Asking all the formats may read far into the stream, so that comes last.
        if (format->mostBytes && format->recognises(input, job) && formatOf(input, job) == format)
            return format->mostBytes(input.head);
    }
    return INT64_MAX;
}

/// Offers the input to each format that has this hook. Null if all decline.
SourcePtr offerTo(decltype(Format::open) Format::*hook, const Input& input, Job& job) {
    for (const Format* format : formats()) {
        if (SourcePtr source = format->*hook ? (format->*hook)(input, job) : nullptr)
            return source;
    }
    return nullptr;
}

} // namespace

SourcePtr openInput(const Input& input, Job& job) {
    if (const Format* format = formatOf(input, job))
        return format->open(input, job);
    throw Error(ErrorKind::Unrecognised, describeForeignFile(input.head));
}

SourcePtr openStoredFile(const StoredFile& file, const StorePtr& store, const std::string& key, int depth,
                         Job& job) {
    constexpr int deepestArchive = 4;
    if (depth == 0 && store) {
        if (SourcePtr source = offerTo(&Format::openByName, {file, {}, store, key}, job))
            return source;
    }
    const auto mostBytes = [&](const ByteSourcePtr& start) { return mostBytesOf(start, job); };
    Input input{unwrapped(file, job, mostBytes), {}, store, key, depth};
    input.head = input.file.bytes->peek(0, KiB, job);
    if (!looksLikeZip(input.head))
        return openInput(input, job);
    if (depth >= deepestArchive)
        fail(ErrorKind::OverLimit, "archives lie inside each other beyond the limit of {}", deepestArchive);
    if (SourcePtr source = offerTo(&Format::openBeyondZip, input, job))
        return source;
    return openInput({.store = zipStore(input.file.bytes, job), .depth = depth}, job);
}

} // namespace tg
