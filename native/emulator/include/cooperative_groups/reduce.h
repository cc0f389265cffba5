// Reductions and scans over a tile or over coalesced lanes.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

#define GLIDER_FUNCTOR(name, result)                \
  template <class T>                                \
  struct name {                                     \
    T operator()(T a, T b) const { return result; } \
  };
GLIDER_FUNCTOR(plus, a + b)
GLIDER_FUNCTOR(less, b < a ? b : a)
GLIDER_FUNCTOR(greater, a < b ? b : a)
GLIDER_FUNCTOR(bit_and, (a & b))
GLIDER_FUNCTOR(bit_or, a | b)
GLIDER_FUNCTOR(bit_xor, a ^ b)
#undef GLIDER_FUNCTOR

template <class T, class Operation = plus<T>>
T inclusive_scan(const coalesced_group& group, T value, Operation combine = {}) {
  for (unsigned by = 1; by < group.size(); by *= 2) {
    const T earlier = group.shfl_up(value, by);
    if (group.thread_rank() >= by) value = combine(earlier, value);
  }
  return value;
}

template <class T, class Operation = plus<T>>
T exclusive_scan(const coalesced_group& group, T value, Operation combine = {}) {
  const T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? T{} : earlier;
}

template <class T, class Operation>
T reduce(const coalesced_group& group, T value, Operation combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

}  // namespace cooperative_groups
