#include "core/array/convert.h"
#include "core/engine/computed_layout.h"
#include "core/formats/nifti/nifti.h"
#include "core/formats/nifti/nifti_header.h"
#include "core/formats/support/cut_short.h"
#include "core/formats/support/lone_array.h"
#include "core/formats/support/python_loader.h"
#include "core/formats/support/window_reader.h"
#include "core/io/stores/unwrap.h"

#include <QRegularExpression>

#include <cmath>

namespace tg::nifti {
namespace {

struct VoxelType {
    int code;
    DType dtype;
    int64_t channels = 1;
};

constexpr auto voxelTypes = std::to_array<VoxelType>({
    {2, DType::UInt8},
    {4, DType::Int16},
    {8, DType::Int32},
    {16, DType::Float32},
    {32, DType::Complex64},
    {64, DType::Float64},
    {128, DType::UInt8, 3},
    {256, DType::Int8},
    {512, DType::UInt16},
    {768, DType::UInt32},
    {1024, DType::Int64},
    {1280, DType::UInt64},
    {1792, DType::Complex128},
    {2304, DType::UInt8, 4},
});

Unreadable unknownType(int code) {
    const std::string name = code == 1      ? "binary"
                             : code == 1536 ? "float128"
                             : code == 2048 ? "complex256"
                                            : "";
    if (name.empty())
        return {
            {ErrorKind::Damaged, fmt::format("the NIfTI header is damaged: there is no datatype {}", code)},
            "unknown"};
    return {{ErrorKind::Unsupported, fmt::format("NIfTI's datatype {} is not supported", name)}, name};
}

/// The keys that the other file of a pair may have. None unless `key` has the extension `own`.
std::vector<std::string> companionKeys(std::string_view key, std::string_view own, std::string_view other) {
    const bool isGzipped = key.ends_with(".gz");
    key.remove_suffix(isGzipped ? 3 : 0);
    const auto upper = [](std::string_view text) {
        return QByteArray(text.data(), 4).toUpper().toStdString();
    };
    if (!key.ends_with(own) && !key.ends_with(upper(own)))
        return {};
    const std::string plain =
        std::string(key.substr(0, key.size() - 4)) + (key.ends_with(own) ? std::string(other) : upper(other));
    return {isGzipped ? plain + ".gz" : plain, isGzipped ? plain : plain + ".gz"};
}

/// The first of `keys` that exists, decompressed. Its bytes are null if none does.
Input firstOf(const Store& store, const std::vector<std::string>& keys, Job& job) {
    for (const std::string& key : keys) {
        if (const StoredFile file = store.open(key, job); file.bytes)
            return {.file = unwrapped(file, job), .key = key};
    }
    return {};
}

/// The .hdr that leads to this .img, if there is one.
std::optional<Input> headerOfImage(const Store& store, const std::string& key, Job& job) {
    Result<std::optional<Input>> found = attempt([&]() -> std::optional<Input> {
        Input header = firstOf(store, companionKeys(key, ".img", ".hdr"), job);
        if (!header.file.bytes)
            return std::nullopt;
        header.head = header.file.bytes->peek(0, KiB, job);
        if (!beginsHeader(header.head) || !parseHeader(header.head).isPair ||
            firstOf(store, companionKeys(header.key, ".hdr", ".img"), job).key != key)
            return std::nullopt;
        return header;
    });
    return found ? *found : std::nullopt;
}

StoredFile imageFileOf(const Input& header, Job& job) {
    const std::vector<std::string> keys = companionKeys(header.key, ".hdr", ".img");
    if (keys.empty() || !header.store)
        fail(ErrorKind::Unsupported, "it is the header of a NIfTI pair, but no .hdr beside an .img");
    const StoredFile image = firstOf(header.store->whole(), keys, job).file;
    if (!image.bytes)
        fail(ErrorKind::Damaged, "its values belong in {}, which is missing", inQuotes(keys[0]));
    return image;
}

Block blockOf(std::span<const double> values, Shape shape) {
    Block block = Block::allocate(DType::Float64, std::move(shape));
    std::ranges::copy(values, block.writable<double>().begin());
    return block;
}

Attributes mainFields(const Header& header) {
    Attributes fields{{"version", header.version},
                      {"datatype", header.datatype},
                      {"pixdim", blockOf(std::span(header.pixdim).subspan(1, header.shape.size()),
                                         {std::ssize(header.shape)})}};
    if (const std::optional<Affine> affine = affineOf(header)) {
        std::array<double, 16> square{};
        for (size_t i = 0; i < 12; ++i)
            square[i] = (*affine)[i / 4][i % 4] + 0.0;
        square.back() = 1;
        fields.append({{"affine", blockOf(square, {4, 4})}, {"orientation", orientationOf(*affine)}});
    }
    fields.append({{"sform_code", header.sformCode},
                   {"qform_code", header.qformCode},
                   {"scl_slope", header.slope},
                   {"scl_inter", header.intercept},
                   {"intent_code", header.intent},
                   {"data offset", header.dataOffset}});
    if (header.displayMin != header.displayMax)
        fields.append({{"cal_min", header.displayMin}, {"cal_max", header.displayMax}});
    return fields;
}

/// The header's free text, and the extensions in the first MiB.
Attributes authorsFields(const Header& header, const ByteSource& file, Job& job) {
    Attributes fields;
    for (const auto& [name, text] : {std::pair("descrip", header.description),
                                     {"intent_name", header.intentName},
                                     {"aux_file", header.auxiliaryFile}}) {
        if (!text.empty())
            fields.emplace_back(name, text);
    }
    const int64_t end = header.isPair ? MiB : std::min(header.dataOffset, MiB);
    const int64_t flag = header.bytes() - 4;
    const std::string bytes = end > header.bytes() ? file.peek(flag, end - flag, job) : "";
    for (size_t at = 4; at + 8 <= bytes.size() && bytes[0] != 0 && fields.size() < 100;) {
        const auto size = numberAt<uint32_t>(bytes, at, header.order);
        if (size < 8)
            break;
        std::string_view content = std::string_view(bytes).substr(at + 8, size - 8);
        content = content.substr(0, content.find_last_not_of('\0') + 1);
        const bool isText =
            at + size <= bytes.size() && isUtf8(content) && content.find('\0') == content.npos;
        fields.emplace_back(fmt::format("extension {}", numberAt<int32_t>(bytes, at + 4, header.order)),
                            isText ? AttributeValue(content) : AttributeValue(ByteCount{size - 8}));
        at += size;
    }
    return fields;
}

PythonRecipe nibabelRecipe(bool isUnscaled) {
    return [isUnscaled](PythonLoader& loader) {
        // nibabel goes by a file's name, and reads all of an unscaled volume.
        static const QRegularExpression known(QStringLiteral(R"(\.(nii|hdr|img)(\.gz)?$)"));
        const std::string name =
            loader.array.origin.files.empty() ? loader.location.text() : loader.array.origin.files.back();
        const PythonFile file = loader.file();
        if (!file.isLocalPath() && (!name.ends_with(".gz") || loader.array.origin.key.empty()))
            return false;
        if (!QString::fromStdString(name).contains(known) || loader.isSliceEmpty() ||
            (isUnscaled && loader.array.byteSize() > GiB))
            return false;
        const std::string opened = file.open(loader.script, PythonFile::Need::Stream);
        loader.script.import("nibabel");
        loader.script.import("numpy as np");
        loader.script.add(file.isLocalPath() ? "image = nibabel.load(path)"
                                             : fmt::format("image = nibabel.{}.from_stream({})",
                                                           loader.array.origin.key, opened));
        return loader.finish(
            isUnscaled ? "np.asarray(image.dataobj.get_unscaled()" : "np.asarray(image.dataobj", {}, ")");
    };
}

/// In float64, and leaving out a step that changes nothing, as nibabel does.
Array withScale(Array stored, double slope, double intercept) {
    const bool hasTwoParts = dtypeKind(stored.dtype) == DTypeKind::Complex;
    const DType dtype = hasTwoParts ? DType::Complex128 : DType::Float64;
    const auto apply = [=](const Block& block) {
        Block result = Block::allocate(dtype, block.shape);
        const std::span<double> values = result.writable<double>();
        const DType part = block.dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
        toDoubles(hasTwoParts ? part : block.dtype, block.data.data(), values);
        for (double& value : values)
            value *= slope;
        for (size_t i = 0; intercept != 0 && i < values.size(); i += hasTwoParts ? 2 : 1)
            values[i] += intercept;
        return result;
    };
    const PythonRecipe recipe = stored.origin.recipe;
    stored.origin.recipe = recipe ? nibabelRecipe(true) : nullptr;
    const auto raw = std::make_shared<const Array>(std::move(stored));
    Array scaled = converted(raw, dtype, apply);
    scaled.origin.recipe = recipe;
    scaled.raw = raw;
    return scaled;
}

Array scaledAsStated(Array stored, const Header& header) {
    if (header.slope == 0 || std::isnan(header.slope) || (header.slope == 1 && header.intercept == 0))
        return stored;
    if (std::isfinite(header.slope) && std::isfinite(header.intercept))
        return withScale(std::move(stored), header.slope, header.intercept);
    stored.notes.push_back(
        fmt::format("its scl_slope {} and scl_inter {} are no scale, so its values are as stored",
                    header.slope, header.intercept));
    stored.origin.recipe = nullptr;
    return stored;
}

/// CIFTI keeps a matrix after four axes of length 1.
bool isCifti(const Header& header) {
    return header.version == 2 && header.intent / 100 == 30 && header.shape.size() > 4 &&
           elementCount({header.shape.begin(), header.shape.begin() + 4}) == 1;
}

SourcePtr openNifti(const Input& input, Job& job) {
    const Header header = parseHeader(input.head);
    const StoredFile file = header.isPair ? imageFileOf(input, job) : input.file;
    Array array{.name = std::string(unnamedArray), .shape = header.shape, .storage = file.storage};
    array.header = mainFields(header);
    array.attributes = authorsFields(header, *input.file.bytes, job);
    if (isCifti(header))
        array.shape.erase(array.shape.begin(), array.shape.begin() + 4);
    else
        array.axes = axesOf(header);
    Listing listing{"nifti"};
    const auto* type = std::ranges::find(voxelTypes, header.datatype, &VoxelType::code);
    if (type == voxelTypes.end()) {
        array.layout = unknownType(header.datatype);
        listing.arrays.push_back(std::move(array));
        return listedSource(std::move(listing));
    }
    if (header.isPair) // A checksum of the header, if it has one, guards the scale.
        input.file.bytes->verify(job);

    // The standard takes an offset inside the header for its end.
    const int64_t offset = std::max(header.dataOffset, header.isPair ? 0 : header.bytes());
    const int64_t itemSize = dtypeSize(type->dtype);
    const int64_t bytes = elementCount(array.shape) * itemSize * type->channels;
    requireFileSize(*file.bytes, checkedAdd(offset, bytes));
    const PackedValues values = locateValues(array, file.bytes, offset, bytes, job);
    if (values.rest)
        listing.problems.push_back(unreadRest(*file.bytes, *values.rest));
    Strided layout{values.file, offset, columnMajorStrides(array.shape, itemSize * type->channels), itemSize,
                   header.order == std::endian::big ? Encoding::BigEndian : Encoding::LittleEndian};
    array.dtype = type->dtype;
    if (type->channels > 1) {
        array.axes.resize(array.shape.size());
        array.axes.push_back({"channel"});
        array.shape.push_back(type->channels);
        layout.strides.push_back(1);
    } else if (offset == header.dataOffset && !isCifti(header)) {
        array.origin = {
            nibabelRecipe(false), {}, header.isPair ? "" : fmt::format("Nifti{}Image", header.version)};
    }
    array.layout = std::move(layout);
    listing.arrays.push_back(type->channels > 1 ? array : scaledAsStated(array, header));
    return listedSource(std::move(listing));
}

SourcePtr openImageFile(const Input& input, Job& job) {
    std::optional<Input> header = headerOfImage(*input.store, input.key, job);
    if (!header)
        return nullptr;
    header->store = input.store;
    return openNifti(*header, job);
}

} // namespace
} // namespace tg::nifti

namespace tg {

bool isNiftiImageFile(const Store& store, const std::string& key, Job& job) {
    return nifti::headerOfImage(store, key, job).has_value();
}

const Format niftiFormat{
    .recognises = [](const Input& input, Job&) { return nifti::beginsHeader(input.head); },
    .open = nifti::openNifti,
    .openByName = nifti::openImageFile};

} // namespace tg
