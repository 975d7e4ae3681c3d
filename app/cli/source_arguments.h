#pragma once

#include "app/cli/command.h"
#include "core/engine/pictures.h"

namespace tg::cli {

/// SOURCE, and the options that say how to open it.
struct SourceArguments {
    Location location;
    std::vector<std::string> nameFiles;
    bool isRaw = false;
    bool isStacked = false;
    std::optional<std::string> dtype;

    void declare(Arguments& arguments);
    /// Only --raw, --dtype and --stack.
    void declareInterpretation(Arguments& arguments);
    Interpretation interpretation() const;
    SourcePtr open(Job& job) const;
    /// Any location, stacked if that is asked for, but with its values as its files describe them.
    SourcePtr openUninterpreted(const Location& place, Job& job) const;
};

/// [ARRAY] [--reshape SHAPE] [--slice=EXPR] [--sparse PART]
struct SliceArguments {
    std::optional<std::string> name;
    std::optional<std::string> shape;
    std::optional<std::string> expression;
    std::optional<std::string> sparsePart;
    /// How an encoded picture is to be read.
    PictureForm form = PictureForm::Stored;

    void declare(Arguments& arguments);
    /// The array that was named, or else the source's only one. If it has items and the slice begins with an
    /// integer, it is that item, and the rest of the slice goes into it.
    ArrayPtr array(const Source& source, Job& job);
    /// As `array`, but a table gives the columns that its slice touches.
    std::vector<ArrayPtr> arrays(const Source& source, Job& job);
    Slice sliceOf(const Array& array) const;

private:
    ArrayPtr chosenItem(const ArrayPtr& array, Job& job);

    std::map<const Array*, Slice> m_columnSlices;
};

} // namespace tg::cli
