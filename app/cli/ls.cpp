#include "app/cli/source_arguments.h"
#include "app/cli/terminal.h"
#include "core/array/json_text.h"
#include "core/array/text.h"

namespace tg::cli {
namespace {

std::string asJson(const Array& array) {
    Fields members{{"name", jsonString(array.name)},
                   {"dtype", jsonString(array.typeName())},
                   {"shape", formatIndex(array.shape)}};
    if (const Error* problem = array.problem())
        members.emplace_back("error", jsonString(problem->message()));
    return jsonObject(members);
}

std::vector<std::string> asRow(const Array& array) {
    const std::optional<int64_t> bytes = array.byteSize();
    std::vector<std::string> row{array.name, array.typeName(), formatShape(array.shape),
                                 bytes ? formatBytes(*bytes) : "-"};
    if (const Error* problem = array.problem())
        row.push_back("cannot be read: " + problem->message());
    else if (!array.storage.codec.empty())
        row.push_back(array.storage.codec);
    return row;
}

class Ls final : public Command {
public:
    Description describe() const override {
        return {"ls", "List the arrays of a source, reading only its headers",
                "  tensorglass-cli ls model.hpt\n  tensorglass-cli ls data.npz --json"};
    }

    void declare(Arguments& arguments) override {
        m_source.declare(arguments);
        arguments.flag("--json", m_json, R"(Print {"format", "arrays": [{"name", "dtype", "shape"}]})");
    }

    ExitStatus run(Job& job) override {
        const SourcePtr source = m_source.open(job);
        std::vector<std::string> objects;
        std::vector<std::vector<std::string>> rows;
        for (const ArrayPtr& array : source->allArrays(job)) {
            if (m_json)
                objects.push_back(asJson(*array));
            else
                rows.push_back(asRow(*array));
        }
        if (m_json) {
            printLine(jsonObject({{"format", jsonString(source->format())}, {"arrays", jsonArray(objects)}}));
        } else {
            printLine(fmt::format("{}, {}", source->format(), formatCount(std::ssize(rows), "array")));
            printTable(rows);
        }
        warnOfProblems(*source, job);
        return ExitStatus::Success;
    }

private:
    SourceArguments m_source;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> lsCommand() {
    return std::make_unique<Ls>();
}

} // namespace tg::cli
