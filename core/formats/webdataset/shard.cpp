#include "core/formats/webdataset/shard.h"

#include "core/array/block_builder.h"
#include "core/formats/collection/other_files.h"
#include "core/formats/numpy/npy.h"
#include "core/formats/support/sample_columns.h"
#include "core/work/job.h"

#include <QtEndian>

#include <algorithm>
#include <unordered_map>

namespace tg::webdataset {
namespace {

struct Sample {
    std::string_view key;
    /// Each suffix, in lower case, with its place among the members.
    std::map<std::string, size_t> members;
    size_t first = 0;
};

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

/// The library keeps names such as "__index__" for itself.
bool isReserved(std::string_view name) {
    const std::string_view top = name.substr(0, name.find('/'));
    return (top.size() >= 4 && top.starts_with("__") && top.ends_with("__")) || top == "__MACOSX";
}

std::vector<Sample> samplesAmong(const std::vector<TarMember>& members, std::vector<size_t>& others) {
    std::vector<Sample> samples;
    for (size_t number = 0; number < members.size(); ++number) {
        const std::string& name = members[number].name;
        const size_t dot = name.find('.', name.rfind('/') + 1);
        if (dot == name.npos || isHiddenKey(name) || isReserved(name)) {
            others.push_back(number);
            continue;
        }
        const std::string_view key(name.data(), dot);
        std::string suffix = QByteArray::fromStdString(name.substr(dot + 1)).toLower().toStdString();
        if (samples.empty() || samples.back().key != key || samples.back().members.contains(suffix))
            samples.push_back({key, {}, number});
        samples.back().members.emplace(std::move(suffix), number);
    }
    return samples;
}

/// Empty unless it begins every member, and they are of one size.
std::string commonNpyHeader(const Run::Column& column, Job& job) {
    const auto fits = [&](const Result<ByteSourcePtr>& member) {
        return member && (*member)->sizeBound() == column.largest;
    };
    if (!std::ranges::all_of(column.members, fits))
        return {};
    const ByteSource& first = **column.members[0];
    const std::string start = first.peek(0, 10, job);
    if (start.size() < 10 || !start.starts_with(npyMagic) || start[6] != 1)
        return {};
    std::string header = first.peek(0, 10 + qFromLittleEndian<quint16>(&start[8]), job);
    const auto begins = [&](const Result<ByteSourcePtr>& member) {
        job.checkCancelled();
        return (*member)->peek(0, std::ssize(header), job) == header;
    };
    return std::ranges::all_of(column.members, begins) ? header : "";
}

/// As bytes, the arrays in such a member would be out of reach.
bool isFileOfArrays(const std::string& suffix) {
    constexpr auto known = std::to_array<std::string_view>(
        {"pt", "pth", "ckpt", "safetensors", "gguf", "npz", "h5", "hdf5", "nc", "mat", "nii", "parquet"});
    return std::ranges::find(known, lastExtensionOf('.' + suffix)) != known.end() || suffix == "nii.gz";
}

Run runOf(const std::vector<Sample>& samples, const std::vector<TarMember>& members, Job& job) {
    Run run;
    BlockBuilder keys(DType::String);
    std::unordered_map<std::string_view, size_t> places;
    for (int32_t number = 0; const Sample& sample : samples) {
        keys.addString(sample.key);
        for (const auto& [suffix, member] : sample.members) {
            const auto [place, isNew] = places.try_emplace(suffix, run.columns.size());
            Run::Column& column =
                isNew ? run.columns.emplace_back(Run::Column{suffix}) : run.columns[place->second];
            column.samples.push_back(number);
            if (const Result<ByteSourcePtr>& bytes = column.members.emplace_back(members[member].bytes)) {
                column.largest = std::max(column.largest, (*bytes)->sizeBound());
                run.isRemote = (*bytes)->hints().remote;
            }
        }
        ++number;
    }
    run.keys = keys.finish();
    for (Run::Column& column : run.columns) {
        column.members.shrink_to_fit();
        if (lastExtensionOf('.' + column.suffix) != "npy")
            continue;
        if (const Result<std::string> header = attempt([&] { return commonNpyHeader(column, job); }))
            column.npyHeader = *header;
    }
    return run;
}

} // namespace

Content contentOf(std::string_view suffix) {
    static const std::map<std::string, Content> known{
        {"cls", Content::Integer}, {"cls2", Content::Integer},    {"index", Content::Integer},
        {"inx", Content::Integer}, {"id", Content::Integer},      {"txt", Content::Text},
        {"text", Content::Text},   {"transcript", Content::Text}, {"json", Content::Json},
        {"jsn", Content::Json},    {"npy", Content::Npy}};
    const std::string name =
        fmt::format(".{}", suffix.substr(0, suffix.size() - (suffix.ends_with(".gz") ? 3 : 0)));
    const auto found = known.find(lastExtensionOf(name));
    return found != known.end() ? found->second : isNamedAsPicture(name) ? Content::Picture : Content::Bytes;
}

const Result<ByteSourcePtr>* Run::Column::memberOf(int64_t sample) const {
    const auto found = std::ranges::lower_bound(samples, sample);
    return found != samples.end() && *found == sample ? &members[found - samples.begin()] : nullptr;
}

Glance::Glance(const TarStore& tar, Job& job) {
    constexpr int64_t mostMembers = 256;
    const std::vector<TarMember> members = tar.members(0, mostMembers, job);
    std::vector<size_t> others;
    const std::vector<Sample> samples = samplesAmong(members, others);
    std::map<std::string, size_t> counts;
    size_t together = 0;
    size_t numbered = 0;
    bool isFlat = true;
    for (const Sample& sample : samples) {
        for (const auto& [suffix, member] : sample.members)
            ++counts[*suffixes.insert(suffix).first];
        together += sample.members.size() > 1 ? 1 : 0;
        numbered += std::ranges::any_of(sample.key.substr(sample.key.rfind('/') + 1), isDigit) ? 1 : 0;
        isFlat &= sample.key.find('/') == sample.key.npos;
    }
    const auto holds = [](Content content) {
        return [content](const std::string& suffix) { return contentOf(suffix) == content; };
    };
    const bool hasPictures = std::ranges::any_of(suffixes, holds(Content::Picture));
    const bool hasClasses = suffixes.contains("cls");
    hasOnlyPictures =
        isFlat && hasPictures && together == 0 && std::ranges::all_of(suffixes, holds(Content::Picture));

    // In "cat.1.jpg" and "dog.1.jpg", the dot begins no suffix.
    const bool hasDottedNames =
        std::ranges::all_of(suffixes,
                            [&](const std::string& suffix) {
                                return !holds(Content::Picture)(suffix) || isDigit(suffix[0]);
                            }) &&
        hasPictures && 2 * numbered < samples.size();
    const auto common = std::ranges::count_if(counts, [&](const auto& one) { return one.second > 1; });
    // Pascal VOC's annotations lie beside the pictures of an ordinary folder, as headers do beside volumes.
    const bool hasSidecars = (suffixes.contains("xml") || suffixes.contains("hdr")) && suffixes.size() == 2;
    const bool isArchiveOfArrays =
        std::ssize(members) < mostMembers && std::ranges::any_of(suffixes, isFileOfArrays);
    const bool repeats =
        common > 1 && (hasPictures || (2 * numbered >= samples.size() && !isArchiveOfArrays));
    const bool isOneSample = samples.size() == 1 && hasPictures && numbered == 1;
    hasSamples = together > 0 && 2 * together >= samples.size() &&
                 (hasClasses || (!hasDottedNames && !hasSidecars && (repeats || isOneSample)));
}

RunPtr SampleReader::next(Job& job) {
    for (int64_t most = m_position == 0 ? 512 : 4096;; most *= 2) {
        const std::vector<TarMember> members = m_tar->members(m_position, most, job);
        const bool isLast = std::ssize(members) < most;
        std::vector<size_t> others;
        std::vector<Sample> samples = samplesAmong(members, others);
        size_t taken = members.size();
        if (!isLast && !samples.empty()) { // The last sample may go on.
            taken = samples.back().first;
            samples.pop_back();
        }
        if (taken == 0 && !isLast)
            continue;
        RunPtr run = std::make_shared<const Run>(runOf(samples, members, job));
        for (const size_t other : others) {
            if (other < taken)
                m_others.push_back(members[other].name);
        }
        const auto twice = std::ranges::adjacent_find(samples, {}, &Sample::key);
        if (twice != samples.end() && !m_repeated)
            m_repeated = members[twice[1].first].name;
        m_position += static_cast<int64_t>(taken);
        m_isDone = isLast;
        return run;
    }
}

} // namespace tg::webdataset
