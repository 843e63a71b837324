// Describes a wrong item, and guesses its cause from its value.
#include "answer_map.h"

namespace gpulab {

namespace {

// In two's complement. Nothing unless the value is an integer.
std::optional<std::uint64_t> integer_bits(const WrongItem::Value& value) {
    if (const auto* negative = std::get_if<std::int64_t>(&value)) {
        return static_cast<std::uint64_t>(*negative);
    }
    const auto* natural = std::get_if<std::uint64_t>(&value);
    return natural != nullptr ? std::optional(*natural) : std::nullopt;
}

bool low_words_differ_by(const WrongItem& item, std::uint32_t difference) {
    const auto found = integer_bits(item.found);
    const auto expected = integer_bits(item.expected);
    return found && expected && static_cast<std::uint32_t>(*found - *expected) == difference;
}

// "[20][0]" for the flat index 2560 in rows of 128.
std::string subscripts(std::uint64_t index, const std::vector<std::uint64_t>& shape) {
    std::string inner;
    for (std::size_t dimension = shape.size(); dimension-- > 1; index /= shape[dimension]) {
        inner.insert(0, text("[", index % shape[dimension], "]"));
    }
    return text("[", index, "]", inner);
}

} // namespace

void Checks::add_wrong_item(WrongItem item, const ExpectedItem& expected, Extent extent,
                            const detail::Answers& answers) {
    const std::vector<std::uint64_t>& shape = answers.shape;
    item.expected = expected.value.held;
    const bool is_single = extent.items == 1 && shape.empty();
    that(false,
         text(item.array, is_single ? "" : subscripts(item.index, shape),
              extent.is_unwritten
                  ? " was never written"
                  : std::visit([](const auto& found) { return text(" is ", found); }, item.found),
              ", expected ", expected.value, expected.remark,
              is_single ? "" : text(" (", extent.wrong_items, " of ", extent.items, " differ)")));

    // Adding 0 to the poison leaves it as it is, and so does adding a real to it, a NaN.
    const bool is_added_to_poison =
        low_words_differ_by(item, poison_word) || std::holds_alternative<double>(item.found);
    Finding& finding = findings_.back();
    if (extent.is_unwritten ? is_single && is_added_to_poison
                            : low_words_differ_by(item, poison_word)) {
        finding.advice = "Outputs start as garbage, so clear a sum before adding to it.";
    } else if (extent.item_bytes > 4 && !extent.is_unwritten && low_words_differ_by(item, 0)) {
        finding.advice = "Only the low 32 bits are right, as after a 32-bit overflow or a cast. "
                         "Do the arithmetic in a 64-bit type.";
    } else if (extent.is_unwritten) {
        finding.advice = extent.wrong_items == extent.items
                             ? "Outputs start as garbage. Check that a kernel stores the results, "
                               "and that a count or a sum is cleared first."
                             : "Check that the threads cover every item, and the index at which "
                               "each one stores.";
    }
    if (answers.fits && extent.items > 1) {
        const std::string advice = detail::map_answers(item, answers);
        finding.advice = advice.empty() || (!finding.advice.empty() && !extent.is_unwritten)
                             ? finding.advice
                             : advice;
    }
    finding.item = std::move(item);
}

} // namespace gpulab
