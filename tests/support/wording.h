// Words of messages that several tests look for, so that each is written once.
#pragma once

namespace gpulab::test::wording {

inline constexpr const char* folder_is_taken = "already holds results";
inline constexpr const char* only_estimated = "Nothing was timed";
inline constexpr const char* limit_is_broken = "right answers, but a limit is broken";
inline constexpr const char* cannot_resume = "cannot resume";

} // namespace gpulab::test::wording
