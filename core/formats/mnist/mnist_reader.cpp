#include "core/formats/collection/collection.h"
#include "core/formats/collection/other_files.h"
#include "core/formats/mnist/mnist.h"
#include "core/formats/mnist/spare_copies.h"
#include "core/source/listed_source.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QRegularExpression>

#include <set>

namespace tg {
namespace {

/// What a file's name and folders say that it holds.
struct Member {
    std::string set;
    std::string split;
    std::string role; ///< "images" or "labels".

    /// Training data comes first.
    auto order() const { return std::tuple(set, split != "train", split, role); }
    bool operator<(const Member& other) const { return order() < other.order(); }
};

/// A checksum or a note is often named after the file that it describes, and "idx" may mean indices.
bool isLookalike(const std::string& key) {
    static const QRegularExpression ending(QStringLiteral(R"(\.(md5|sha\d*)(sum)?$|\.(dvc|Identifier)$)"));
    static const QRegularExpression indices(QStringLiteral(R"([-_]idx\.(np[yz]|pth?|pkl|h5|csv)$)"));
    const QString name = QString::fromStdString(key);
    return isNamedAsNote(key) || name.contains(ending) || name.contains(indices);
}

std::optional<Member> memberAt(const std::string& key) {
    static const QRegularExpression fileName(
        QStringLiteral(R"(^(.*?)[-_. ]?(images|labels)[-_. ](?:idx|ubyte))"));
    static const QRegularExpression endsInSplit(
        QStringLiteral(R"(^(?:(.*)[-_. ])?(train|training|test|testing|t10k|val|valid|validation)$)"));
    QStringList folders = QString::fromStdString(key).split(u'/');
    const auto file = fileName.match(folders.takeLast().toLower());
    if (!file.hasMatch() || key.starts_with("__MACOSX/") || file.captured(1).startsWith(u'.') ||
        isLookalike(key))
        return std::nullopt;
    // Some unpackers put each file in a folder of its own name.
    folders.removeIf([](const QString& folder) { return fileName.match(folder.toLower()).hasMatch(); });

    const auto inName = endsInSplit.match(file.captured(1));
    const auto inFolder = endsInSplit.match(folders.empty() ? QString() : folders.last().toLower());
    const bool folderIsSplit = inFolder.hasMatch() && !inFolder.hasCaptured(1);
    if (!inName.hasMatch() && !folderIsSplit)
        return std::nullopt;
    if (folderIsSplit)
        folders.removeLast();
    const QString prefix = inName.hasMatch() ? inName.captured(1) : file.captured(1);
    if (!prefix.isEmpty() && !folders.contains(prefix))
        folders << prefix;
    QString split = (inName.hasMatch() ? inName : inFolder).captured(2);
    split.replace(u"t10k"_qs, u"test"_qs).remove(u"ing"_qs);
    return Member{folders.join(u'/').toStdString(), split.toStdString(), file.captured(2).toStdString()};
}

struct OpenedFile {
    std::string key;
    Array array;
    std::vector<Error> problems;
    std::vector<Error> warnings;
    FileKinds passedOver;
};

OpenedFile openMember(const Input& input, const std::string& key, Job& job) {
    OpenedFile opened{key};
    const auto outcome = attempt([&] {
        const StoredFile file = input.store->open(key, job);
        if (!file.bytes)
            fail(ErrorKind::Changed, "the file has gone");
        const SourcePtr source = openStoredFile(file, input.store, key, input.depth + 1, job);
        opened.array = *source->onlyArray(job);
        opened.array.origin.files.insert(opened.array.origin.files.begin(), key);
        opened.array.origin.isAloneInFile = true;
        for (const Error& problem : source->problems(job))
            opened.problems.push_back(problem.within(printable(key)));
        for (const Error& warning : source->warnings(job))
            opened.warnings.push_back(warning.within(printable(key)));
        opened.passedOver = source->passedOver();
    });
    job.checkCancelled();
    if (!outcome)
        opened.array.layout = Unreadable{outcome.error().within(printable(key)), "unknown"};
    opened.array.header.emplace_back("file", key);
    return opened;
}

/// torchvision keeps each file both packed and unpacked. The unpacked one is quicker to read.
void addBestCopy(const Input& input, const std::vector<std::string>& keys, const std::string& name,
                 Listing& listing, std::vector<SpareCopy>& spares, Job& job) {
    std::vector<OpenedFile> copies;
    for (const std::string& key : keys)
        copies.push_back(openMember(input, key, job));
    std::ranges::stable_sort(copies, {}, [](const OpenedFile& copy) {
        return std::pair(copy.array.problem() != nullptr, !copy.array.storage.codec.empty());
    });
    const OpenedFile& best = copies.front();
    for (const OpenedFile& copy : copies) {
        append(listing,
               {.problems = copy.problems, .warnings = copy.warnings, .passedOver = copy.passedOver});
        if (&copy != &best && copy.array.problem()) {
            listing.problems.push_back(*copy.array.problem());
        } else if (&copy == &best || copy.array.shape != best.array.shape ||
                   copy.array.dtype != best.array.dtype) {
            listing.arrays.push_back(copy.array);
            listing.arrays.back().name = &copy == &best ? name : copy.key;
        } else {
            listing.attributes.emplace_back(copy.key, "passed over for " + best.key);
            spares.push_back({copy.key, best.key});
        }
    }
}

SourcePtr open(const Input& input, Job& job) {
    std::map<Member, std::vector<std::string>> files;
    std::set<std::string> sets;
    std::vector<std::string> otherKeys;
    for (const std::string& key : input.store->keys(job)) {
        if (const auto member = memberAt(key)) {
            files[*member].push_back(key);
            sets.insert(member->set);
        } else {
            otherKeys.push_back(key);
        }
    }
    Listing listing{.format = "idx"};
    std::vector<SpareCopy> spares;
    for (const auto& [member, keys] : files) {
        const std::string group =
            (sets.size() > 1 && !member.set.empty() ? member.set + "/" : "") + member.split;
        const size_t position = listing.arrays.size();
        addBestCopy(input, keys, group + "/" + member.role, listing, spares, job);
        const auto images = std::ranges::find(listing.arrays, group + "/images", &Array::name);
        if (member.role == "labels" && images != listing.arrays.end()) {
            if (const auto mismatch = countMismatch(*images, listing.arrays[position]))
                listing.problems.push_back(*mismatch);
        }
    }

    Listing others = listCollection(
        {.store = subsetOf(input.store, otherKeys), .depth = input.depth, .kept = input.kept}, job);
    if (!others.arrays.empty())
        listing.format = others.format;
    append(listing, std::move(others));
    return withSpareCopies(listedSource(std::move(listing)), input.store, std::move(spares));
}

bool recognises(const Input& input, Job& job) {
    return !input.file.bytes && std::ranges::any_of(input.store->keys(job), [](const std::string& key) {
        return memberAt(key).has_value();
    });
}

} // namespace

std::optional<Error> countMismatch(const Array& images, const Array& labels) {
    if (images.shape.empty() || labels.shape.empty() || images.shape[0] == labels.shape[0])
        return std::nullopt;
    return Error(ErrorKind::Damaged,
                 fmt::format("{} has {} images, but {} has {} labels", inQuotes(images.name), images.shape[0],
                             inQuotes(labels.name), labels.shape[0]));
}

const Format mnistFormat{recognises, open};

} // namespace tg
