#include "tests/fuzz/targets/exploring.h"

#include "core/engine/cells.h"
#include "core/engine/pictures.h"
#include "core/engine/tiles.h"
#include "core/render/thumbnail.h"
#include "core/source/records.h"
#include "tests/support/jobs.h"
#include "tests/support/model.h"

namespace tg::fuzz {
namespace {

void requireExplained(const Error& error) {
    require(error.kind() != ErrorKind::Internal && !error.message().empty(), error.message());
}

void browse(const Source& source, const std::string& group, int& groupsLeft, Job& job) {
    source.attributesOf(group, job);
    for (const Entry& entry : source.children(group, 0, 20, job).entries) {
        if (entry.isGroup() && --groupsLeft > 0)
            succeeds([&] { browse(source, entry.name, groupsLeft, job); });
    }
}

void describe(const Source& source, Job& job) {
    int groupsLeft = 8;
    source.attributes();
    succeeds([&] { browse(source, "", groupsLeft, job); });
    succeeds([&] { source.index(job); });
    succeeds([&] { std::ranges::for_each(source.problems(job), requireExplained); });
    succeeds([&] { source.firstUseful(job); });
    succeeds([&] { source.totalsOf("", job); });
    succeeds([&] { source.search("a", 3, job); });
    source.columnSummaries();
}

Box firstValues(const Shape& shape, int64_t most) {
    Box box = wholeBox(shape);
    for (auto range = box.rbegin(); range != box.rend(); ++range) {
        range->count = std::min(range->count, most);
        most /= std::max<int64_t>(1, range->count);
    }
    return box;
}

/// Backwards from the far corner, to the near one along the last axes.
Box corners(const Shape& shape) {
    Box box = wholeBox(shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        const int64_t last = shape[axis] - 1;
        if (last > 0)
            box[axis] = axis + 2 < shape.size() ? Range::only(last) : Range{last, -last, 2};
    }
    return box;
}

Block read(const Array& array, int64_t mostValues, Job& job) {
    array.typeName();
    array.byteSize();
    if (array.pictures()) {
        for (int64_t index = 0; index < std::min<int64_t>(array.shape[0], 4); ++index)
            succeeds([&] { explorePicture(pictureFileAt(array, index, job), job); });
    }
    if (array.items() || array.validity || array.exactText || !array.timeZone.empty()) {
        const Cells cells(array, firstValues(array.shape, mostValues), job);
        for (int64_t position = 0; position < cells.count(); ++position)
            cells.textAt(position);
    }
    if (array.survey)
        succeeds([&] { array.survey(job); });
    const Box box = firstValues(array.shape, mostValues);
    const Box far = corners(array.shape);
    std::optional<Block> sample;
    succeeds([&] { sample = readBox(array, far, job); });
    Block values = readBox(array, box, job);
    require(values.dtype == array.dtype && values.shape == shapeOf(box), "the values are not as described");
    if (sample && values.shape == array.shape && elementCount(array.shape) > 0) {
        const std::string difference = test::differenceBetween(*sample, test::valuesIn(values, far));
        require(difference.empty(), "a slice differs from the whole: " + difference);
    }
    forEachTile(array, box, TileOrder::Unplaced, job, [](const Tile&) {});
    return values;
}

} // namespace

bool succeeds(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const Error& error) {
        requireExplained(error);
        return false;
    }
}

void require(bool holds, std::string_view what) {
    if (!holds)
        throw std::logic_error(std::string(what));
}

void explorePicture(const Bytes& file, Job& job) {
    // A few KiB can truly hold more pixels than the fuzzer may allocate.
    const PictureHeader header = readPictureHeader(file);
    if (header.size.height >
        MiB / std::max<int64_t>(1, header.size.width) / std::max<int64_t>(1, header.frames))
        return;
    succeeds([&] {
        const Image thumbnail = thumbnailOf(file, {7, 7}, job);
        require(thumbnail.width() <= 7 && thumbnail.height() <= 7, "a thumbnail does not fit");
    });
    succeeds([&] { decodeUpright(file, job); });
    if (header.frames > 1)
        succeeds([&] { decodeFrames(file, job); });
    const Block stored = decodePicture(file, job);
    require(stored.dtype == header.dtype && stored.shape == header.shape, "a picture is not as described");
}

std::map<std::string, Block> explore(const Source& source, Effort effort, Job& job) {
    describe(source, job);
    std::vector<ArrayPtr> arrays;
    succeeds([&] {
        source.forEachArray(job, [&](const ArrayPtr& array) {
            arrays.push_back(array);
            return std::ssize(arrays) < effort.arrays;
        });
    });
    succeeds([&] {
        for (const ArrayPtr& array : source.derivedArrays(job))
            succeeds([&] { read(array->table() ? *cellText(array) : *array, effort.values, job); });
    });
    for (const char* group : {"features", "values", "rows"}) {
        succeeds([&] {
            for (const Entry& entry : source.traits().hasRowGroups
                                          ? source.children(group, 0, effort.arrays, job).entries
                                          : std::vector<Entry>())
                arrays.push_back(entry.array);
        });
    }
    succeeds([&] {
        if (const ArrayPtr table = source.traits().hasRowGroups ? source.find("table", job) : nullptr)
            read(*cellText(table), effort.values, job);
    });
    std::map<std::string, Block> found;
    for (const ArrayPtr& array : arrays) {
        succeeds([&] {
            source.find(array->name, job);
            if (const ArrayPtr table = source.find(array->name.substr(0, array->name.rfind('/')), job);
                table && table->table() && table->table()->columns.front().values->name == array->name)
                read(*cellText(table), effort.values, job);
        });
        succeeds([&] {
            Block values = read(*array, effort.values, job);
            // A cut file of records gives a shorter array, which says that it lacks some.
            if (array->omission.empty())
                found[array->name] = std::move(values);
        });
    }
    return found;
}

int64_t arraysReadOf(const std::function<SourcePtr(Job&)>& open) {
    test::TestJob job(smallResources);
    SourcePtr source;
    return succeeds([&] { source = open(job); }) ? std::ssize(explore(*source, {24, 1024}, job)) : 0;
}

} // namespace tg::fuzz
