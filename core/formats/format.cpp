#include "core/formats/format.h"

#include "core/formats/collection/collection.h"
#include "core/formats/collection/listing_changes.h"
#include "core/formats/outermost.h"
#include "core/formats/registry.h"
#include "core/formats/sifting.h"
#include "core/formats/support/foreign.h"
#include "core/formats/webdataset/webdataset.h"
#include "core/io/stores/tar_store.h"
#include "core/io/stores/tar_walker.h"
#include "core/io/stores/unwrap.h"
#include "core/source/forwarding_source.h"

namespace tg {
namespace {

/// Whatever format reads a tar, no answer covers what its listing did not reach.
class WithTarProblems final : public ForwardingSource {
public:
    WithTarProblems(SourcePtr source, std::shared_ptr<const TarStore> tar)
        : ForwardingSource(std::move(source)), m_tar(std::move(tar)) {}

    std::vector<Error> problems(Job& job) const override {
        std::vector<Error> all = ForwardingSource::problems(job);
        if (traits().isListedLazily)
            return all;
        for (const Error& problem : m_tar->problems(job)) {
            if (std::ranges::find(all, problem) == all.end())
                all.push_back(problem);
        }
        return all;
    }

private:
    std::shared_ptr<const TarStore> m_tar;
};

/// A dataset in a cut tar lacks samples. A compressed tar has lost its checksum too, and damage to the stream
/// can pass for a cut, so none of its arrays is known to be sound.
SourcePtr markedAsCut(const SourcePtr& source, const StorePtr& tar, Job& job) {
    const std::vector<std::string> keys = tar->keys(job);
    const auto first = attempt([&] { return keys.empty() ? nullptr : tar->open(keys.front(), job).bytes; });
    const bool isCompressed = first && *first && (*first)->hints().sequential;
    if (!isCompressed && source->format() == storeKindName(StoreKind::Tar))
        return source;
    Listing listing = listingOf(*source, job);
    changeEach(listing, [&](Array& array) {
        if (array.omission.empty())
            array.omission = isCompressed ? "its compressed tar is cut short, so it cannot be verified"
                                          : "its tar is cut short, so it may lack samples";
    });
    return listedSource(std::move(listing));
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

Input unwrappedInput(Input input, Job& job) {
    constexpr int deepestArchive = 4;
    const auto mostBytes = [&](const ByteSourcePtr& start) { return mostBytesOf(start, job); };
    input.file = unwrapped(input.file, job, mostBytes);
    input.head = input.file.bytes->peek(0, KiB, job);
    if (input.depth >= deepestArchive && (looksLikeTar(input.head) || looksLikeZip(input.head)))
        fail(ErrorKind::OverLimit, "archives lie inside each other beyond the limit of {}", deepestArchive);
    return input;
}

Input enteredIfArchive(Input input, Job& job) {
    const bool isTar = looksLikeTar(input.head);
    if (!isTar && !looksLikeZip(input.head))
        return input;
    const MemberTally tally(input.store.get(), input.key);
    StorePtr archive = isTar ? tarStore(input.file.bytes, tally) : zipStore(input.file.bytes, tally, job);
    return {.store = std::move(archive), .depth = input.depth, .mayListLazily = input.mayListLazily};
}

using Sieve = std::function<bool(const Format&, const Input&)>;

SourcePtr openPackedInput(const Input& packed, Job& job, const Sieve& isWanted = {}) {
    if (packed.depth == 0 && packed.store) {
        if (SourcePtr source = offerTo(&Format::openByName, packed, job))
            return source;
    }
    Input input = unwrappedInput(packed, job);
    if (looksLikeZip(input.head) && !looksLikeTar(input.head)) {
        if (SourcePtr source = offerTo(&Format::openBeyondZip, input, job))
            return source;
    }
    input = enteredIfArchive(std::move(input), job);
    if (!isWanted || !input.file.bytes)
        return openInput(input, job);
    const Format* format = formatOf(input, job);
    if (!format)
        throw Error(ErrorKind::Unrecognised, describeForeignFile(input.head));
    return isWanted(*format, input) ? format->open(input, job) : nullptr;
}

} // namespace

const Format* formatOf(const Input& input, Job& job) {
    for (const Format* format : formats()) {
        if (format->recognises(input, job))
            return format;
    }
    return nullptr;
}

SourcePtr openInput(const Input& input, Job& job) {
    const TarStore* tar = input.file.bytes ? nullptr : asTar(input.store.get());
    const bool opensLazily = tar && input.mayListLazily && webDatasetFormat.recognises(input, job);
    const Format* format = opensLazily ? &webDatasetFormat : formatOf(input, job);
    if (!format)
        throw Error(ErrorKind::Unrecognised, describeForeignFile(input.head));
    if (!tar)
        return format->open(input, job);
    Result<SourcePtr> source = attempt([&] { return format->open(input, job); });
    if (source && !(*source)->traits().isListedLazily && !tar->problems(job).empty())
        source = markedAsCut(*source, input.store, job);
    if (source)
        return std::make_shared<WithTarProblems>(*source, std::shared_ptr<const TarStore>(input.store, tar));
    // What the format misses may lie beyond the cut, which is then the plainer cause.
    const std::vector<Error> problems = tar->problems(job);
    throw problems.empty() ? source.error() : problems[0];
}

SourcePtr openStoredFile(const StoredFile& file, const StorePtr& store, const std::string& key, int depth,
                         Job& job) {
    return openPackedInput(Input{file, {}, store, key, depth}, job);
}

SourcePtr openStoredFileIf(const Sieve& isWanted, const StoredFile& file, const StorePtr& store,
                           const std::string& key, int depth, Job& job) {
    return openPackedInput(Input{file, {}, store, key, depth}, job, isWanted);
}

SourcePtr openOutermostFile(const StoredFile& file, const StorePtr& store, const std::string& key,
                            bool mayListLazily, Job& job) {
    return openPackedInput(Input{file, {}, store, key, 0, mayListLazily}, job);
}

Input enterStoredFile(const StoredFile& file, const StorePtr& store, const std::string& key, int depth,
                      Job& job) {
    return enteredIfArchive(unwrappedInput(Input{file, {}, store, key, depth}, job), job);
}

} // namespace tg
