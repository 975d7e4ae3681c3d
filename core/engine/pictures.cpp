#include "core/engine/pictures.h"

#include "core/engine/computed_layout.h"
#include "core/engine/missing_values.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/work/job.h"

#include <charconv>

namespace tg {
namespace {

Block decodedAt(const PictureFiles& files, int64_t index, const Result<Bytes>& file, Job& job) {
    Result<Block> pixels = !file ? file.error() : attempt([&] { return decodePicture(*file, job); });
    return pixels ? std::move(*pixels) : throw pixels.error().within(picturePlace(files, index, job));
}

/// Neighbours are read together, since they often share a chunk or a run of records.
std::vector<Result<Bytes>> filesIn(const Array& strings, std::span<const int64_t> indices, Job& job) {
    std::vector<Result<Bytes>> files;
    for (size_t first = 0, end = 0; first < indices.size(); first = end) {
        for (end = first + 1; end < indices.size() && indices[end] == indices[end - 1] + 1;)
            ++end;
        Box box = wholeBox(strings.shape);
        box[0] = {indices[first], 1, static_cast<int64_t>(end - first)};
        const Result<Block> run = attempt([&] { return readWithValidity(strings, box, job); });
        for (int64_t i = 0; i < box[0].count; ++i) {
            if (!run) {
                files.emplace_back(run.error());
            } else if (run->isMissing(i)) {
                files.emplace_back(Error(ErrorKind::Usage, "it is missing"));
            } else {
                const std::string_view text = run->stringAt(i);
                files.emplace_back(run->data.part(text.data() - run->data.text().data(), std::ssize(text)));
            }
        }
    }
    return files;
}

/// The one value of each row.
ArrayPtr firstColumnOf(const ArrayPtr& marks) {
    if (!marks || marks->shape.size() == 1)
        return marks;
    const auto read = [marks](const Box& box, Job& job) {
        Block column = readBox(*marks, {box[0], Range::only(0)}, job);
        column.shape.pop_back();
        return column;
    };
    const Shape shape{marks->shape[0]};
    return std::make_shared<const Array>(
        Array{.name = marks->name,
              .dtype = marks->dtype,
              .shape = shape,
              .layout = computedLayout(rowMajorGrid(shape, KiB), {{}, 1, read})});
}

Array arrayOfPicture(const std::string& name, const Block& pixels, const PictureHeader& header) {
    Array array = *arrayOf(name, pixels);
    array.axes = {{.name = "y"}, {.name = "x"}, {.name = "channel"}};
    array.axes.resize(pixels.shape.size());
    array.header = {{"mode", header.mode}};
    return array;
}

ArrayPtr pictureItem(const Array& pictures, int64_t index, PictureForm form, Job& job) {
    const std::string name = ItemName{pictures.name, index}.text();
    const Bytes file = pictureFileAt(pictures, index, job);
    const PictureHeader header = readPictureHeader(file);
    Array item = arrayOfPicture(name, decodePicture(file, job), header);
    if (const std::string path = picturePath(*pictures.pictures(), index, job); !path.empty())
        item.header.emplace_back("path", path);
    if (form == PictureForm::Upright && !header.isSeenAsStored()) {
        Block pixels = decodeUpright(file, job);
        pixels.shape.resize(pixels.shape[2] == 1 ? 2 : 3);
        Array upright = arrayOfPicture(name, pixels, header);
        upright.header = item.header;
        upright.raw = std::make_shared<const Array>(std::move(item));
        item = std::move(upright);
    }
    return std::make_shared<const Array>(std::move(item));
}

} // namespace

Items pictureItems(PictureFiles given, const ArrayPtr& validity) {
    const auto files = std::make_shared<const PictureFiles>(std::move(given));
    const auto read = [files, validity](const Range& range, Job& job) {
        const Block marks{.validity = validity ? readBox(*validity, {range}, job).data : Bytes()};
        std::vector<int64_t> indices(range.count);
        for (int64_t i = 0; i < range.count; ++i)
            indices[i] = range.at(i);
        const std::vector<Result<Bytes>> encoded = files->read(indices, job);
        std::vector<Block> items(range.count);
        job.forEach(range.count, [&](int64_t i) {
            if (!marks.isMissing(i))
                items[i] = decodedAt(*files, indices[i], encoded[i], job);
        });
        return items;
    };
    return {read, files};
}

Array pictureArray(std::string name, int64_t count, PictureFiles files) {
    return {.name = std::move(name), .shape = {count}, .layout = pictureItems(std::move(files), nullptr)};
}

Array picturesIn(const ArrayPtr& encoded, ArrayPtr paths) {
    Array pictures = *encoded;
    pictures.dtype = DType::UInt8;
    pictures.isBinary = false;
    pictures.shape.resize(1);
    pictures.axes.resize(std::min<size_t>(1, pictures.axes.size()));
    pictures.validity = firstColumnOf(encoded->validity);
    pictures.raw = encoded;
    pictures.origin.recipe = nullptr;
    const auto read = [encoded](std::span<const int64_t> indices, Job& job) {
        return filesIn(*encoded, indices, job);
    };
    pictures.layout = pictureItems({read, std::move(paths)}, pictures.validity);
    return pictures;
}

Bytes pictureFileAt(const Array& pictures, int64_t index, Job& job) {
    const Result<Bytes> file = pictures.pictures()->read(std::array{index}, job).at(0);
    return file ? *file : throw file.error();
}

void forEachPictureFile(const Array& pictures, std::span<const int64_t> indices, Job& job,
                        const std::function<void(int64_t, const Result<Bytes>&)>& visit) {
    const AxisCuts runs = AxisCuts::every(8, std::ssize(indices));
    job.expect(std::ssize(indices));
    job.forEach(runs.parts(), [&](int64_t run) {
        int64_t position = runs.begin(run);
        for (const Result<Bytes>& file :
             pictures.pictures()->read(indices.subspan(position, runs.end(run) - position), job)) {
            job.checkCancelled();
            visit(position++, file);
            job.advance(1);
        }
    });
}

ArrayPtr stackedPictures(const ArrayPtr& pictures, const Range& wanted, Job& job) {
    if (wanted.count == 0)
        fail(ErrorKind::Usage, "the selection of {} has no picture", pictures->place());
    const ArrayPtr model = itemOf(*pictures, wanted.start, PictureForm::Stored, job);
    Array stack{.name = pictures->name, .dtype = model->dtype, .shape = model->shape, .axes = model->axes};
    stack.shape.insert(stack.shape.begin(), pictures->shape[0]);
    stack.axes.insert(stack.axes.begin(), Axis{});
    const auto compute = [=](const Box& box, Job& reader) {
        const ItemRun run = readItems(*pictures, box[0], reader);
        const std::optional<Block>& item = run.items[0];
        const auto place = [&] { return picturePlace(*pictures->pictures(), box[0].start, reader); };
        if (!item)
            fail(ErrorKind::Unsupported, "{} is missing, which the target cannot mark", place());
        if (item->dtype != model->dtype || item->shape != model->shape)
            fail(ErrorKind::Unsupported,
                 "{} is {} {}, but picture {} is {} {}; export them as files, or resize them with 'batches'",
                 place(), dtypeName(item->dtype), formatShape(item->shape), wanted.start,
                 dtypeName(model->dtype), formatShape(model->shape));
        return Block{item->dtype, shapeOf(box), item->data};
    };
    stack.layout = computedLayout(rowMajorGrid(stack.shape, elementCount(model->shape)),
                                  {{}, dtypeSize(stack.dtype), compute});
    return std::make_shared<const Array>(std::move(stack));
}

std::string picturePath(const PictureFiles& files, int64_t index, Job& job) {
    if (!files.paths)
        return {};
    const auto path = attempt([&] { return readWithValidity(*files.paths, {Range::only(index)}, job); });
    return path && !path->isMissing(0) ? path->textAt(0) : "";
}

std::string picturePlace(const PictureFiles& files, int64_t index, Job& job) {
    const std::string path = picturePath(files, index, job);
    return fmt::format("picture {}{}", index, path.empty() ? "" : " (" + inQuotes(path) + ")");
}

ArrayPtr itemOf(const Array& items, int64_t index, PictureForm form, Job& job) {
    const Range position = Range::only(index);
    within(items.place(), [&] { requireInside({position}, items.shape); });
    if (items.validity && readBox(*items.validity, {position}, job).values<uint8_t>()[0] == 0)
        fail(ErrorKind::Usage, "item {} of {} is missing", index, items.place());
    if (const PictureFiles* files = items.pictures()) {
        const Result<ArrayPtr> item = attempt([&] { return pictureItem(items, index, form, job); });
        return item ? *item
                    : throw item.error().within(picturePlace(*files, index, job)).within(items.place());
    }
    Block values = within(items.place(), [&] { return items.items()->read(position, job).at(0); });
    const Block marks{DType::Bool, values.shape, std::exchange(values.validity, {})};
    Array item = *arrayOf(ItemName{items.name, index}.text(), values);
    item.validity = marks.data.size() > 0 ? arrayOf(item.name, marks) : nullptr;
    item.categories = items.categories;
    item.timeZone = items.timeZone;
    return std::make_shared<const Array>(std::move(item));
}

std::optional<ItemName> ItemName::parse(std::string_view name) {
    const size_t bracket = name.rfind('[');
    ItemName parsed{std::string(name.substr(0, bracket))};
    if (bracket == name.npos)
        return std::nullopt;
    std::from_chars(name.data() + bracket + 1, name.data() + name.size(), parsed.index);
    return parsed.index >= 0 && parsed.text() == name ? std::optional(parsed) : std::nullopt;
}

std::string ItemName::text() const {
    return fmt::format("{}[{}]", array, index);
}

} // namespace tg
