"""A matrix product for numba that reads its operands where they lie.

BLAS first copies the weights into a layout of its own. With only 16 videos to multiply, that copy
costs several times the arithmetic. numba has no vector type, so the innermost tile is given to LLVM
directly, which maps it onto whatever vector registers the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

ROWS, LANES = 8, 16


@intrinsic
def _tile(typing_context: Any, out: Any, a: Any, b: Any, row: Any, column: Any, add: Any) -> Any:
    """Set, or add to, the ROWS x LANES tile of `out` at (row, column) that tile of a @ b."""
    vector = ir.VectorType(ir.FloatType(), LANES)
    first_lane = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
    zeros = ir.Constant(vector, None)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kinds, (row, column, add) = signature.args, values[3:]
        out, a, b = (context.make_array(kinds[n])(context, builder, values[n]) for n in range(3))

        def scalar_at(array: Any, kind: Any, *index: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, kind, array, index)

        def vector_at(array: Any, kind: Any, *index: Any) -> Any:
            return builder.bitcast(scalar_at(array, kind, *index), vector.as_pointer())

        rows = [builder.add(row, row.type(offset)) for offset in range(ROWS)]
        targets = [vector_at(out, kinds[0], i, column) for i in rows]
        starts = [builder.select(add, builder.load(target, align=4), zeros) for target in targets]
        sums = [cgutils.alloca_once_value(builder, start) for start in starts]
        with cgutils.for_range(builder, builder.extract_value(b.shape, 0)) as loop:
            right = builder.load(vector_at(b, kinds[2], loop.index, column), align=4)
            for i, total in zip(rows, sums, strict=True):
                left = builder.load(scalar_at(a, kinds[1], i, loop.index))
                left = builder.insert_element(zeros, left, ir.IntType(32)(0))
                left = builder.shuffle_vector(left, zeros, first_lane)
                product = builder.fmul(left, right, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        for total, target in zip(sums, targets, strict=True):
            builder.store(builder.load(total), target, align=4)

    return types.void(out, a, b, types.intp, types.intp, types.boolean), generate


@njit(cache=True, nogil=True)
def multiply(out: np.ndarray, a: np.ndarray, b: np.ndarray, add: bool) -> None:
    """out = a @ b, or out += a @ b. All are float32; `out` and `b` have contiguous rows.

    Nothing is checked: both sides of `out` must be multiples of LANES.
    """
    for row in range(0, out.shape[0], ROWS):
        for column in range(0, out.shape[1], LANES):
            _tile(out, a, b, row, column, add)
