#include <gpulab/scalar.h>

#include <array>
#include <charconv>

namespace gpulab {

Scalar::Scalar(bool value) : held(value) {}
Scalar::Scalar(double value) : held(value) {}
Scalar::Scalar(std::string value) : held(std::move(value)) {}
Scalar::Scalar(const char* value) : held(std::string(value)) {}
Scalar::Scalar(std::uint64_t value) : held(value) {}
Scalar::Scalar(std::int64_t value) : held(value) {}
Scalar::Scalar(const Scalar& other) = default;
Scalar::Scalar(Scalar&& other) noexcept = default;
Scalar& Scalar::operator=(const Scalar& other) = default;
Scalar& Scalar::operator=(Scalar&& other) noexcept = default;
Scalar::~Scalar() = default;

std::string to_text(const Scalar& value) {
    return std::visit(
        []<class Held>(const Held& held) -> std::string {
            if constexpr (std::same_as<Held, std::string>) {
                return held;
            } else if constexpr (std::same_as<Held, bool>) {
                return held ? "true" : "false";
            } else {
                std::array<char, 32> digits{};
                return {digits.data(), std::to_chars(digits.begin(), digits.end(), held).ptr};
            }
        },
        value.held);
}

std::string detail::joined(std::initializer_list<Scalar> parts) {
    std::string whole;
    for (const Scalar& part : parts) {
        whole += to_text(part);
    }
    return whole;
}

} // namespace gpulab
