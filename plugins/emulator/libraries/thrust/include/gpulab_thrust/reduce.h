// Reduces floats as a tree, as a GPU does. A running sum stops growing at 2^24 ones.
#pragma once

#include "tag.h"

#include <thrust/system/detail/sequential/reduce.h>

namespace thrust::system::cuda::detail {

template <class Derived, class Iterator, class T, class Combine,
          std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
T reduce(execution_policy<Derived>& policy, Iterator first, Iterator last, T initial,
         Combine combine) {
    if (last - first <= 32) {
        return system::detail::sequential::reduce(policy, first, last, initial, combine);
    }
    const Iterator middle = first + (last - first) / 2;
    T left = detail::reduce(policy, first, middle, initial, combine);
    T right = detail::reduce(policy, middle + 1, last,
                             static_cast<T>(thrust::raw_reference_cast(*middle)), combine);
    return combine(left, right);
}

} // namespace thrust::system::cuda::detail
