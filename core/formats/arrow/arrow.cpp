#include "core/formats/arrow/arrow.h"

#include "core/formats/arrow/column_array.h"
#include "core/formats/arrow/picture_column.h"
#include "core/formats/arrow/python_recipe.h"
#include "core/formats/arrow/wire/flat_table.h"
#include "core/formats/support/table_listing.h"
#include "core/work/job.h"

namespace tg::columnar {
namespace {

constexpr std::string_view ipcMagic = "ARROW1";

bool endsWith(const ByteSource& bytes, std::string_view magic, Job& job) {
    const int64_t size = bytes.size(job);
    const int64_t length = std::ssize(magic);
    return size >= 2 * length + 4 && bytes.peek(size - length, length, job) == magic;
}

bool isParquet(const Input& input, Job& job) {
    const std::string_view magic = std::string_view(input.head).substr(0, 4);
    // A page or a footer begins with this byte. Text might begin with the letters.
    return (magic == "PAR1" || magic == "PARE") &&
           (input.head.starts_with("PAR1\x15") || endsWith(*input.file.bytes, magic, job));
}

bool isIpcStream(std::string_view head) {
    const auto isSchema = [&] {
        const FlatTable root = FlatTable::root(head.substr(8));
        return root.number<uint8_t>(message::HeaderKind) == message::Schema &&
               root.number<int64_t>(message::BodyLength) == 0 && root.table(message::Header);
    };
    if (head.size() < 16 || !head.starts_with("\xff\xff\xff\xff") || FlatTable::load<int32_t>(head, 4) <= 0)
        return false;
    const Result<bool> found = attempt(isSchema);
    return found && *found;
}

bool isArrow(const Input& input, Job& job) {
    return input.head.starts_with(std::string(ipcMagic) + '\0') || isIpcStream(input.head) ||
           (input.head.starts_with("FEA1") && endsWith(*input.file.bytes, "FEA1", job));
}

/// Makes the arrays of a file's columns.
class ColumnLister {
public:
    ColumnLister(std::shared_ptr<const TableFile> file, const Description& description,
                 const Annotations& annotations, const Input& input, Job& job)
        : m_file(std::move(file)), m_columns(description.columns), m_annotations(annotations), m_input(input),
          m_job(job), m_allowance(m_file->isRemote()) {
        for (const Column& column : m_columns)
            ++m_namesakes[nameOf(column)];
    }

    std::vector<Array> arrays() {
        std::vector<Array> all;
        for (size_t number = 0; number < m_columns.size(); ++number) {
            m_job.checkCancelled();
            const std::optional<std::pair<size_t, size_t>> pair = pictureFieldsAt(number);
            Result<Array> array =
                attempt([&] { return pair ? pictures(pair->first, pair->second) : plain(number); });
            if (!array &&
                (array.error().kind() == ErrorKind::Io || array.error().kind() == ErrorKind::Changed))
                throw array.error();
            all.push_back(array ? std::move(*array)
                                : unreadableColumn(m_columns[number], m_file->rows(), array.error()));
            number += pair ? 1 : 0;
        }
        return all;
    }

private:
    /// The columns of the files and of their paths, if a struct of just those begins here.
    std::optional<std::pair<size_t, size_t>> pictureFieldsAt(size_t first) const {
        const std::vector<std::string>& path = m_columns[first].path;
        const auto isSibling = [&](size_t other) {
            return other < m_columns.size() && m_columns[other].path.size() >= path.size() &&
                   std::equal(path.begin(), path.end() - 1, m_columns[other].path.begin());
        };
        if (!isSibling(first + 1) || m_columns[first + 1].path.size() != path.size() ||
            isSibling(first - 1) || isSibling(first + 2))
            return std::nullopt;
        const auto pair = path.back() == "path" ? std::pair(first + 1, first) : std::pair(first, first + 1);
        if (!arePictureFields(m_columns[pair.first], m_columns[pair.second]))
            return std::nullopt;
        // Sound, video and documents are kept in the same way.
        const std::string feature = m_annotations.of(m_columns[first]).feature;
        return feature.empty() || feature == "Image" || feature == "Value" ? std::optional(pair)
                                                                           : std::nullopt;
    }

    ColumnPlan planOf(size_t number, Annotation annotation) {
        const Column& column = m_columns[number];
        if (!column.problem.empty())
            fail(ErrorKind::Unsupported, "{}", printable(column.problem));
        return planColumn({m_file, static_cast<int64_t>(number), column}, std::move(annotation), m_allowance,
                          m_job);
    }

    Array pictures(size_t files, size_t paths) {
        const ColumnPlan names = planOf(paths, {.feature = "Image"});
        return pictureColumn(planOf(files, {.feature = "Image"}), &names, m_input);
    }

    Array plain(size_t number) {
        const ColumnPlan plan = planOf(number, m_annotations.of(m_columns[number]));
        if (plan.holdsPictures)
            return pictureColumn(plan, nullptr, m_input);
        Array array = arrayOfColumn(plan);
        if (m_namesakes[array.name] == 1)
            array.origin.recipe = pyarrowRecipe(plan, array);
        return array;
    }

    std::shared_ptr<const TableFile> m_file;
    const std::vector<Column>& m_columns;
    const Annotations& m_annotations;
    const Input& m_input;
    Job& m_job;
    Allowance m_allowance;
    std::unordered_map<std::string, int> m_namesakes;
};

void validate(const Description& description) {
    const auto isSound = [&](const Column& column) {
        return !column.path.empty() && column.dtype >= DType::Bool && column.dtype <= DType::String &&
               std::ranges::all_of(column.lengths, [](int64_t length) { return length >= anyLength; }) &&
               (!column.problem.empty() || column.parts.size() == description.groupRows.size());
    };
    if (!std::ranges::all_of(description.columns, isSound) ||
        std::ranges::any_of(description.groupRows, [](int64_t rows) { return rows < 0; }))
        fail(ErrorKind::Damaged, "it is damaged: its footer states impossible sizes");
}

SourcePtr openTable(const Input& input, Container container, Job& job) {
    TableFile file{ServedFile(input.file.bytes, container, job), {0}};
    const auto description = unpacked<Description>(file.served.ask(Task::Describe, {}, false, job));
    validate(description);
    for (const int64_t rows : description.groupRows)
        file.groupBounds.push_back(checkedAdd(file.rows(), rows));
    const int64_t rows = file.rows();
    file.columns = std::ssize(description.columns);

    const Annotations annotations(description.metadata);
    std::vector<Array> columns =
        ColumnLister(std::make_shared<const TableFile>(std::move(file)), description, annotations, input, job)
            .arrays();
    if (std::optional<Array> index = annotations.namedRangeIndex(rows))
        columns.push_back(std::move(*index));

    const bool isParquetFile = container == Container::Parquet;
    Listing listing = tableListing(isParquetFile ? "parquet" : "arrow", rows, std::move(columns));
    listing.attributes.emplace_back(isParquetFile ? "row groups" : "record batches",
                                    ItemCount{std::ssize(description.groupRows)});
    if (!description.writer.empty())
        listing.attributes.emplace_back("created by", description.writer);
    listing.attributes.append(annotations.attributes());
    listing.warnings = annotations.warnings();
    if (description.surplusBytes > 0)
        listing.problems.emplace_back(ErrorKind::Damaged,
                                      fmt::format("{} after the end of the stream went unread",
                                                  formatCount(description.surplusBytes, "byte")));
    if (description.isCutShort) {
        const std::string sentence =
            fmt::format("the file is truncated: it ends inside the record batch that follows {}",
                        formatCount(rows, "row"));
        listing.problems.emplace_back(ErrorKind::Truncated, sentence);
        for (Array& array : listing.arrays) {
            array.omission = sentence;
            array.origin.recipe = nullptr;
        }
        listing.derived[0].omission = sentence;
    }
    return listedSource(std::move(listing));
}

void requireFooter(const Input& input, std::string_view magic, Job& job) {
    if (!endsWith(*input.file.bytes, magic, job))
        fail(ErrorKind::Truncated, "the file is truncated, or still being written: it lacks its footer");
}

SourcePtr openParquet(const Input& input, Job& job) {
    if (input.head.starts_with("PARE"))
        fail(ErrorKind::Unsupported, "it is an encrypted Parquet file, which is not supported");
    requireFooter(input, "PAR1", job);
    return openTable(input, Container::Parquet, job);
}

SourcePtr openArrow(const Input& input, Job& job) {
    if (input.head.starts_with("FEA1"))
        fail(ErrorKind::Unsupported,
             "it is a Feather file of version 1, which is not supported; save it as version 2");
    if (!input.head.starts_with(ipcMagic))
        return openTable(input, Container::IpcStream, job);
    requireFooter(input, ipcMagic, job);
    return openTable(input, Container::IpcFile, job);
}

} // namespace
} // namespace tg::columnar

namespace tg {

const Format parquetFormat{columnar::isParquet, columnar::openParquet};
const Format arrowFormat{columnar::isArrow, columnar::openArrow};

} // namespace tg
