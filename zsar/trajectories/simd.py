"""A numba type for 16 float32 values that are computed together.

numba's automatic vectoriser gives up on stencils over many arrays, so the image loops say what
they want: `store(out, (y, x), 2 * load(image, (y, x - 1)))` handles pixels x to x + 15. LLVM
turns that into AVX-512, AVX2 or NEON instructions, whichever the machine has.

Vectors support + - * / and comparisons, with each other or with numbers.
Comparisons give masks, which support & | ^. The functions here work only in compiled code.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


class Lanes(types.Type):
    """The type of a vector (float32 lanes) or a mask (boolean lanes)."""

    def __init__(self, name: str, element: ir.Type) -> None:
        self.llvm = ir.VectorType(element, LANES)
        super().__init__(name)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, kind.llvm)


VECTOR = Lanes("Vector", ir.FloatType())
MASK = Lanes("Mask", ir.IntType(1))


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, LANES)(order))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generator for `emit(builder, *values)`; numbers are first copied to every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def widen(value: Any, kind: Any) -> Any:
            if not isinstance(kind, types.Number):
                return value
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_FLOATS(None), number, _INT(0))
            return _shuffle(builder, first, [0] * LANES)

        return emit(builder, *map(widen, values, signature.args))

    return generate


def _function(result: Any, emit: Callable[..., Any]) -> Any:
    """A compiled function of vectors, masks and numbers, from the code that `emit` builds."""

    def typer(_: Any, *kinds: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = cgutils.unpack_tuple(builder, packed[0])
            return _lowering(emit)(context, builder, result(*kinds), values)

        return result(types.StarArgTuple.from_types(kinds)), generate

    return intrinsic(typer)


def _operator(symbol: Any, operand: Lanes, result: Lanes, emit: Callable[..., Any]) -> None:
    def typer(a: Any, b: Any) -> Lanes | None:
        return result if operand in (a, b) else None

    type_callable(symbol)(lambda _: typer)
    for pair in ((operand, operand), (operand, types.Number), (types.Number, operand)):
        lower_builtin(symbol, *pair)(_lowering(emit))


def _instruction(name: str, **options: Any) -> Callable[..., Any]:
    return lambda builder, *values: getattr(builder, name)(*values, **options)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _symbol in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _operator(_symbol, VECTOR, VECTOR, _instruction(_code, flags=["contract"]))
for _name, _code in {"lt": "<", "le": "<=", "eq": "==", "ge": ">=", "gt": ">"}.items():
    _operator(getattr(operator, _name), VECTOR, MASK, _comparison(_code))
for _name in ("and_", "or_", "xor"):
    _operator(getattr(operator, _name), MASK, MASK, _instruction(_name))


def _llvm_math(name: str) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
        return builder.call(function, [vector])

    return emit


def _minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _cross(builder: Any, *vectors: Any) -> Any:
    a, b, c, d = (builder.fpext(v, ir.VectorType(ir.DoubleType(), LANES)) for v in vectors)
    difference = builder.fsub(builder.fmul(a, b), builder.fmul(c, d))
    return builder.fptrunc(difference, _FLOATS)


def _half_sums(builder: Any, vector: Any) -> Any:
    for bit in (1, 2, 4):
        vector = builder.fadd(vector, _shuffle(builder, vector, [i ^ bit for i in range(LANES)]))
    return vector


def _total(builder: Any, vector: Any) -> Any:
    halves = _half_sums(builder, vector)
    return builder.fadd(*(builder.extract_element(halves, _INT(i)) for i in (0, LANES // 2)))


def _first_lane(builder: Any, mask: Any) -> Any:
    bits = builder.bitcast(mask, ir.IntType(LANES))
    return builder.zext(builder.cttz(bits, cgutils.false_bit), ir.IntType(64))


splat = _function(VECTOR, lambda _, number: number)  # the number in every lane
ramp = _function(VECTOR, lambda builder, x: builder.fadd(x, _FLOATS(list(range(LANES)))))  # x, x+1…
where = _function(VECTOR, _instruction("select"))
minimum = _function(VECTOR, _minimum)
maximum = _function(VECTOR, _maximum)
absolute = _function(VECTOR, _llvm_math("fabs"))
floor = _function(VECTOR, _llvm_math("floor"))
sqrt = _function(VECTOR, _llvm_math("sqrt"))
cross = _function(VECTOR, _cross)  # a*b - c*d, computed in float64
half_sums = _function(VECTOR, _half_sums)  # in each lane, the sum of its half of the vector
total = _function(types.float32, _total)
first_lane = _function(types.int64, _first_lane)  # of a mask that is true; LANES if there is none


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    """One value of a vector."""
    return types.float32(vector, index), lambda c, builder, s, args: builder.extract_element(*args)


def _pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Address of array[index], unchecked. Negative indices reach into the margin."""
    kind, index_kind = signature.args[:2]
    array = context.make_array(kind)(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1])
    steps = cgutils.unpack_tuple(builder, array.strides)
    steps[-1] = cgutils.intp_t(kind.dtype.bitwidth // 8)
    address = builder.bitcast(array.data, cgutils.voidptr_t)
    for i, i_kind, step in zip(index, index_kind, steps, strict=True):
        offset = builder.mul(context.cast(builder, i, i_kind, types.intp), step)
        address = builder.gep(address, [offset])
    stored = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.bitcast(address, stored.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """16 neighbours along the last axis of a float32 or uint8 array, from a full index tuple."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = builder.load(_pointer(context, builder, signature, values), align=1)
        return builder.uitofp(vector, _FLOATS) if array.dtype == types.uint8 else vector

    return (VECTOR(array, index), generate) if array.dtype in (types.float32, types.uint8) else None


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """The inverse of `load`, for float32 arrays."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, signature, values), align=1)

    return (types.void(array, index, VECTOR), generate) if array.dtype == types.float32 else None


@intrinsic
def merged(_: Any, left: Any, right: Any) -> Any:
    """Two tuples of vectors, each sorted lane by lane, as one sorted tuple.

    This is Batcher's odd-even merge. LLVM drops the comparisons whose results go unused.
    """

    def merge(builder: Any, a: list[Any], b: list[Any]) -> list[Any]:
        if not a or not b:
            return a + b
        if len(a) == len(b) == 1:
            return [_minimum(builder, a[0], b[0]), _maximum(builder, a[0], b[0])]
        first, *evens = merge(builder, a[::2], b[::2])
        odds = merge(builder, a[1::2], b[1::2])
        pairs = [merge(builder, [odd], [even]) for odd, even in zip(odds, evens, strict=False)]
        rest = odds[len(pairs) :] + evens[len(pairs) :]
        return [first, *(vector for pair in pairs for vector in pair), *rest]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = (cgutils.unpack_tuple(builder, value) for value in values)
        return context.make_tuple(builder, signature.return_type, merge(builder, a, b))

    return types.UniTuple(VECTOR, len(left) + len(right))(left, right), generate
