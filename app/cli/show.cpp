#include "app/cli/coverage_report.h"
#include "app/cli/source_arguments.h"
#include "app/cli/terminal.h"
#include "core/export/array_text.h"
#include "core/export/python/python_snippet.h"

namespace tg::cli {
namespace {

class Show final : public Command {
public:
    Description describe() const override {
        return {"show", "Print values, abbreviated as NumPy does",
                "  tensorglass-cli show labels.npy\n  tensorglass-cli show model.hpt conv1 --slice='0, ::-1, "
                ":4'"};
    }

    void declare(Arguments& arguments) override {
        m_source.declare(arguments);
        m_slice.declare(arguments);
        arguments.flag("--python", m_python, "Print a Python script that loads the slice instead");
    }

    ExitStatus run(Job& job) override {
        const SourcePtr source = m_source.open(job);
        printWarnings(*source, job);
        const ArrayPtr array = m_slice.array(*source, job);
        printLine(m_python ? script(source, *array, job)
                           : abbreviatedText(*array, m_slice.sliceOf(*array), job));
        return conclude(Coverage::of(*array), Verdict::Figures);
    }

private:
    std::string script(const SourcePtr& source, const Array& formed, Job& job) const {
        if (m_slice.sparsePart)
            fail(ErrorKind::Usage, "--python does not go with --sparse");
        if (m_slice.name && source->require(*m_slice.name, job)->items())
            fail(ErrorKind::Usage, "--python does not go with an array of items");
        std::string text = pythonSnippet({.location = m_source.location,
                                          .source = source,
                                          .array = source->require(formed.name, job),
                                          .shape = m_slice.shape ? std::optional(formed.shape) : std::nullopt,
                                          .slice = m_slice.sliceOf(formed),
                                          .nameFiles = m_source.nameFiles},
                                         job);
        text.pop_back();
        return text;
    }

    SourceArguments m_source;
    SliceArguments m_slice;
    bool m_python = false;
};

} // namespace

std::unique_ptr<Command> showCommand() {
    return std::make_unique<Show>();
}

} // namespace tg::cli
