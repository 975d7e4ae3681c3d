#include "tests/fuzz/targets/seeds.h"

#include "core/formats/twml/containers/containers.h"
#include "core/io/stores/unwrap.h"
#include "tests/fuzz/targets/notation.h"
#include "tests/fuzz/targets/opening.h"
#include "tests/support/files.h"
#include "tests/support/jobs.h"

#include <QtEndian>
#include <zstd.h>

#include <filesystem>

namespace tg::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr int64_t largestSeed = 52 * KiB;

std::string lengthMarked(const std::string& file, size_t at, Seal seal) {
    const size_t width = static_cast<char>(seal) - '0';
    uint64_t length = 0;
    file.copy(reinterpret_cast<char*>(&length), width, at);
    return file.substr(0, at) + marked(seal, file.substr(at + width, length)) +
           file.substr(at + width + length);
}

std::string recordsMarked(const std::string& file) {
    std::string spelt;
    for (const std::string_view frame : twml::splitTfRecord(file, INT64_MAX, true).frames)
        spelt += marked(Seal::TfRecord, frame);
    return spelt;
}

std::string blocksMarked(const std::string& file) {
    std::string block = "\x08\x01";
    const twml::Split split = twml::splitBlocks(file, INT64_MAX, true);
    block += "\x12" + marked(Seal::Varint, split.className);
    for (const std::string_view frame : split.frames)
        block += "\x1a" + marked(Seal::Varint, frame);
    return std::string(twml::blockMarker) + marked(Seal::Length32, block);
}

/// A checksum covers a whole chunk, or the index of a shard, which has 16 bytes for each chunk.
std::optional<std::string> checksumMarked(std::string_view file) {
    const auto isSealed = [&](size_t begin, size_t length) {
        return crc32c(file.substr(begin, length)) == qFromLittleEndian<quint32>(&file[begin + length]);
    };
    for (size_t index = 16; index < file.size() + 12 && file.size() > 4; index += 16) {
        const size_t length = std::min(index, file.size() - 4);
        for (const size_t begin : {size_t{0}, file.size() - 4 - length}) {
            if (isSealed(begin, length))
                return fmt::format("{}{}{}", file.substr(0, begin),
                                   marked(Seal::Crc32c, file.substr(begin, length)),
                                   file.substr(begin + length + 4));
        }
    }
    return std::nullopt;
}

/// Marks in place of the lengths, checksums and compression that we can tell in a file.
std::string unsealed(const std::string& file, Job& job) {
    if (const std::optional<std::string> checked = checksumMarked(file))
        return *checked;
    if (file.starts_with("\x1f\x8b\x08")) {
        const auto plain = capture([&] {
            return unwrapped({fileOf(file), {}}, job).bytes->peek(0, MiB, job);
        });
        return plain ? marked(Seal::Gzip, unsealed(*plain, job)) : file;
    }
    if (file.starts_with("\x28\xb5\x2f\xfd")) {
        std::string plain(largestSeed, '\0');
        const size_t size = ZSTD_decompress(plain.data(), plain.size(), file.data(), file.size());
        return ZSTD_isError(size) ? file : marked(Seal::Zstd, plain.substr(0, size));
    }
    if (file.starts_with("\x93NUMPY"))
        return lengthMarked(file, 8, file[6] == 1 ? Seal::Length16 : Seal::Length32);
    if (file.size() > 8 && file[8] == '{' && qFromLittleEndian<quint64>(file.data()) < file.size())
        return lengthMarked(file, 0, Seal::Length64);
    if (file.starts_with(twml::blockMarker))
        return blocksMarked(file);
    return twml::beginsTfRecord(file) ? recordsMarked(file) : file;
}

Bundle folderBundle(const fs::path& folder, std::string_view head, Job& job) {
    Bundle bundle{std::string(head)};
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file() && !entry.path().string().ends_with(".expected.json"))
            bundle.files.emplace_back(entry.path().lexically_relative(folder),
                                      unsealed(test::readFile(entry.path()), job));
    }
    std::ranges::sort(bundle.files);
    return bundle;
}

Bundle zipBundle(const std::string& zip, Job& job) {
    Bundle bundle{std::string(inZipWithoutChecksums)};
    const StorePtr store = zipStore(fileOf(zip), job);
    for (const std::string& key : store->keys(job))
        bundle.files.emplace_back(key, unsealed(store->open(key, job).bytes->peek(0, MiB, job), job));
    return bundle;
}

void addFixture(const std::string& name, Seeds& seeds, Job& job) {
    const fs::path path = test::fixture(name);
    if (is_directory(path)) {
        seeds.push_back(folderBundle(path, inFolder, job).spelt());
        return;
    }
    if (std::ranges::count(name, '/') > 1) { // It needs the files beside it.
        seeds.push_back(folderBundle(path.parent_path(), path.filename().string(), job).spelt());
        return;
    }
    const std::string file = test::readFile(path);
    seeds.push_back(file);
    if (!looksLikeZip(file)) {
        seeds.push_back(unsealed(file, job));
        return;
    }
    Bundle bundle = zipBundle(file, job);
    seeds.push_back(bundle.spelt());
    bundle.head = bundle.files.size() % 2 == 0 ? inStoredZip : inDeflatedZip;
    seeds.push_back(bundle.spelt());
}

std::vector<std::string> fixturesIn(std::string_view folder) {
    std::vector<std::string> names = test::describedFixtures();
    std::erase_if(names, [&](const std::string& name) { return name.substr(0, name.find('/')) != folder; });
    return names;
}

Seeds tidied(Seeds seeds) {
    std::erase_if(seeds, [](const std::string& seed) { return std::ssize(seed) > largestSeed; });
    std::ranges::sort(seeds);
    seeds.erase(std::unique(seeds.begin(), seeds.end()), seeds.end());
    return seeds;
}

} // namespace

Seeds namedSeedsFrom(std::initializer_list<std::string_view> folders) {
    test::TestJob job;
    Seeds seeds = seedsFrom(folders);
    for (const std::string_view folder : folders) {
        for (const std::string& name : fixturesIn(folder)) {
            const fs::path path = test::fixture(name);
            if (is_regular_file(path))
                seeds.push_back(
                    Bundle{path.filename(), {{path.filename(), unsealed(test::readFile(path), job)}}}
                        .spelt());
        }
    }
    return tidied(std::move(seeds));
}

Seeds seedsFrom(std::initializer_list<std::string_view> folders) {
    test::TestJob job;
    Seeds seeds;
    for (const std::string_view folder : folders) {
        for (const std::string& name : fixturesIn(folder))
            addFixture(name, seeds, job);
    }
    return tidied(std::move(seeds));
}

Seeds zarrSeeds() {
    test::TestJob job;
    Seeds seeds;
    std::vector<std::string> names = fixturesIn("zarr");
    std::ranges::copy(fixturesIn("zarr_extensions"), std::back_inserter(names));
    for (const std::string& name : names) {
        if (!name.ends_with(".zip") || fs::file_size(test::fixture(name)) < 4 * KiB) {
            addFixture(name, seeds, job);
            continue;
        }
        std::map<std::string, Bundle> arrays;
        for (auto& [key, contents] : zipBundle(test::readFile(test::fixture(name)), job).files) {
            if (const size_t slash = key.find('/'); slash != key.npos)
                arrays[key.substr(0, slash)].files.emplace_back(key.substr(slash + 1), std::move(contents));
        }
        for (const auto& array : arrays)
            seeds.push_back(std::string(inFolder) + array.second.spelt());
    }
    return tidied(std::move(seeds));
}

Seeds matlabSeeds() {
    constexpr size_t headerBytes = 128;
    Seeds seeds = seedsFrom({"matlab"});
    // Each variable of a plain file, compressed by marks.
    const std::string file = test::readFile(test::fixture("matlab/plain.mat"));
    for (size_t at = headerBytes, bytes = 0; at < file.size(); at += bytes) {
        bytes = 8 + qFromLittleEndian<quint32>(&file[at + 4]);
        seeds.push_back(file.substr(0, headerBytes) + littleEndian(15, 4) +
                        marked(Seal::Length32, marked(Seal::Zlib, file.substr(at, bytes))));
    }
    return tidied(std::move(seeds));
}

Seeds recordSeeds(bool inTfRecord) {
    test::TestJob job;
    Seeds seeds;
    for (const std::string& name : fixturesIn("twml")) {
        if (name.ends_with(".tfrecord") == inTfRecord)
            addFixture(name, seeds, job);
    }
    return tidied(std::move(seeds));
}

Seeds pickleSeeds() {
    test::TestJob job;
    Seeds seeds;
    for (const std::string& name : fixturesIn("pytorch")) {
        if (const std::string file = test::readFile(test::fixture(name)); looksLikeZip(file)) {
            for (const auto& [key, contents] : zipBundle(file, job).files) {
                if (key.ends_with("/data.pkl"))
                    seeds.push_back(contents);
            }
        }
    }
    return tidied(std::move(seeds));
}

} // namespace tg::fuzz
