#include "core/formats/nifti/nifti_header.h"

#include "core/formats/support/window_reader.h"

#include <charconv>
#include <cmath>

namespace tg::nifti {
namespace {

using namespace std::string_view_literals;

/// A header begins with its own size, which tells its version and byte order.
std::optional<Header> versionOf(std::string_view head) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        const int32_t size = head.size() < 4 ? 0 : numberAt<int32_t>(head, 0, order);
        if (size == 348 || size == 540)
            return Header{size == 348 ? 1 : 2, order};
    }
    return std::nullopt;
}

/// The number that a float was meant to be: 0.1, and not 0.10000000149.
double asDecimal(float number) {
    double meant = number;
    const std::string text = fmt::format("{}", number);
    std::from_chars(text.data(), text.data() + text.size(), meant);
    return meant;
}

class Fields {
public:
    Fields(std::string_view head, const Header& header)
        : m_head(head), m_order(header.order), m_isFirst(header.version == 1) {}

    template <typename T> T at(size_t offset) const { return numberAt<T>(m_head, offset, m_order); }

    // These take the field's offset in NIfTI-1, and then that in NIfTI-2.
    template <typename Old, typename New> New either(size_t first, size_t second, size_t item = 0) const {
        return m_isFirst ? at<Old>(first + item * sizeof(Old)) : at<New>(second + item * sizeof(New));
    }
    double decimal(size_t first, size_t second, size_t item = 0) const {
        return m_isFirst ? asDecimal(at<float>(first + item * 4)) : at<double>(second + item * 8);
    }
    std::string text(size_t first, size_t second, size_t length) const {
        const std::string_view field = m_head.substr(m_isFirst ? first : second, length);
        return std::string(field.substr(0, field.find('\0')));
    }

private:
    std::string_view m_head;
    std::endian m_order;
    bool m_isFirst;
};

Shape shapeIn(const Fields& fields, int version) {
    const auto rank = fields.either<int16_t, int64_t>(40, 16);
    if (rank < 1 || rank > 7)
        fail(ErrorKind::Damaged, "the NIfTI header is damaged: it states {} axes, and may have 1 to 7", rank);
    Shape shape;
    for (int64_t axis = 1; axis <= rank; ++axis)
        shape.push_back(fields.either<int16_t, int64_t>(40, 16, axis));
    // FreeSurfer has two ways to store more vertices than a length of 16 bits allows.
    if (version == 1 && rank >= 3 && shape[1] == 1) {
        if (const auto vertices = fields.at<int32_t>(144); shape[0] == -1 && shape[2] == 1 && vertices > 0)
            shape[0] = vertices;
        else if (shape[0] == 27307 && shape[2] == 6)
            shape[0] *= std::exchange(shape[2], 1);
    }
    validateShape(shape, 32);
    return shape;
}

int64_t dataOffsetIn(const Fields& fields, int version) {
    const double offset = version == 1 ? fields.at<float>(108) : static_cast<double>(fields.at<int64_t>(168));
    if (!(offset >= 0 && offset < 0x1p53))
        fail(ErrorKind::Damaged, "the NIfTI header is damaged: its values cannot begin at offset {}", offset);
    return static_cast<int64_t>(offset);
}

} // namespace

bool beginsHeader(std::string_view head) {
    const std::optional<Header> header = versionOf(head);
    if (!header)
        return false;
    if (header->version == 2)
        return head.substr(4, 4) == "n+2\0"sv || head.substr(4, 4) == "ni2\0"sv;
    if (head.size() >= 348)
        return head.substr(344, 4) == "n+1\0"sv || head.substr(344, 4) == "ni1\0"sv;
    const int rank = head.size() < 42 ? 0 : numberAt<int16_t>(head, 40, header->order);
    return rank >= 1 && rank <= 7;
}

Header parseHeader(std::string_view head) {
    Header header = versionOf(head).value();
    if (std::ssize(head) < header.bytes() - 4)
        fail(ErrorKind::Truncated, "the file is truncated: it ends at offset {}, inside the NIfTI header",
             head.size());
    // These bytes are there to show a transfer that has changed the ends of lines.
    if (header.version == 2 && head.substr(8, 4) != "\r\n\x1a\n" && head.substr(8, 4) != "\0\0\0\0"sv)
        fail(ErrorKind::Damaged, "the NIfTI header is damaged, as by a transfer in text mode");
    const Fields fields(head, header);
    header.isPair = fields.text(344, 4, 2) == "ni";
    header.shape = shapeIn(fields, header.version);
    header.datatype = fields.either<int16_t, int16_t>(70, 12);
    header.dataOffset = dataOffsetIn(fields, header.version);
    header.slope = fields.either<float, double>(112, 176);
    header.intercept = fields.either<float, double>(116, 184);
    header.displayMax = fields.decimal(124, 192);
    header.displayMin = fields.decimal(128, 200);
    header.timeOffset = fields.decimal(136, 216);
    header.units = fields.either<uint8_t, int32_t>(123, 500);
    header.intent = fields.either<int16_t, int32_t>(68, 504);
    header.qformCode = fields.either<int16_t, int32_t>(252, 344);
    header.sformCode = fields.either<int16_t, int32_t>(254, 348);
    for (size_t i = 0; i < header.pixdim.size(); ++i)
        header.pixdim[i] = fields.decimal(76, 104, i);
    for (size_t i = 0; i < header.quaternion.size(); ++i)
        header.quaternion[i] = fields.decimal(256, 352, i);
    for (size_t i = 0; i < 12; ++i)
        header.sform[i / 4][i % 4] = fields.decimal(280, 400, i);
    header.description = fields.text(148, 240, 80);
    header.auxiliaryFile = fields.text(228, 320, 24);
    header.intentName = fields.text(328, 508, 16);
    return header;
}

} // namespace tg::nifti
