"""64-byte vectors and raw memory access for kernels. LLVM maps them to AVX-512, AVX2, SSE or NEON.

A vector holds 64 uint8, 16 float32 or 16 uint32 lanes, and so on. `+ - * & |` work lane by lane, and
comparisons give a vector of booleans for `select` and `bitmask`. Indices count elements of the flattened array.
A loop with a dozen running sums needs a real register for each, and takes `REGISTER_LANES` floats at a time instead.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.cpython.unsafe.numbers import trailing_zeros as trailing_zeros
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

VECTOR_BYTES = 64
FLOAT_LANES = VECTOR_BYTES // 4
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
REGISTER_LANES = FLOAT_LANES if "+avx512f" in _FEATURES else FLOAT_LANES // 2

_I32 = ir.IntType(32)
_IN_ORDER = ("contract", "nsz")  # a loop whose sums are reordered runs out of registers
_ANY_ORDER = ("reassoc", *_IN_ORDER)


class Vector(types.Type):
    def __init__(self, element: Any, lanes: int | None = None) -> None:
        self.element = element
        self.lanes = lanes or VECTOR_BYTES * 8 // element.bitwidth
        super().__init__(f"{element}x{self.lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any, size: int) -> Any:
    """A pointer to `size` bytes at `args[0].flat[args[1]]`, checked under NUMBA_BOUNDSCHECK."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.int64)
    if config.BOUNDSCHECK and size:
        elements = size * 8 // signature.args[0].dtype.bitwidth
        for edge in (index, builder.add(index, index.type(elements - 1))):
            cgutils.do_boundscheck(context, builder, edge, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index]), pointee.as_pointer())


def _reader(result_for: Callable[[Any], Any], size: int) -> Any:
    def read(typing_context: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pointee = context.get_value_type(signature.return_type)
            return builder.load(_address(context, builder, signature, args, pointee, size), align=1)

        return result_for(array)(array, index), generate

    return intrinsic(read)


load = _reader(lambda array: Vector(array.dtype), VECTOR_BYTES)
load_register = _reader(lambda array: Vector(types.float32, REGISTER_LANES), 4 * REGISTER_LANES)
load_uint64 = _reader(lambda array: types.uint64, 8)
load_uint32 = _reader(lambda array: types.uint32, 4)


@intrinsic
def store(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    """Write a vector, or all the bytes of an integer, at `array.flat[index]`."""
    size = (value.lanes * value.element.bitwidth if isinstance(value, Vector) else value.bitwidth) // 8

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args, args[2].type, size), align=1)
        return context.get_dummy_value()

    return types.void(array, index, value), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start fetching the cache line of `array.flat[index]`. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, ir.IntType(8), 0)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, _I32(0), _I32(3), _I32(1)])
        return context.get_dummy_value()

    return types.void(array, index), generate


def _call(builder: Any, name: str, result: Any, args: list[Any], flags: tuple[str, ...] = ()) -> Any:
    function_type = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), args, fastmath=flags)


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(lanes)), lanes))


def _splatter(lanes: int | None) -> Any:
    def fill(typing_context: Any, scalar: Any) -> Any:
        vector = Vector(types.unliteral(scalar), lanes)

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            blank = ir.Constant(context.get_value_type(vector), ir.Undefined)
            return _shuffle(builder, builder.insert_element(blank, args[0], _I32(0)), [0] * vector.lanes)

        return vector(scalar), generate

    return intrinsic(fill)


# A vector of the scalar's type with it in every lane: `splat(np.float32(0))`.
splat, splat_register = _splatter(None), _splatter(REGISTER_LANES)


@intrinsic
def total(typing_context: Any, vector: Any) -> Any:
    """The sum of a float vector's lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = args[0].type.element
        name = f"llvm.vector.reduce.fadd.v{vector.lanes}f{vector.element.bitwidth}"
        return _call(builder, name, element, [element(0), args[0]], _ANY_ORDER)

    return vector.element(vector), generate


@intrinsic
def select(typing_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice with no branch, lane by lane or between scalars of one type."""
    return if_true(condition, if_true, if_true), lambda context, builder, signature, args: builder.select(*args)


@intrinsic
def bitmask(typing_context: Any, condition: Any) -> Any:
    """A vector of booleans as the bits of a uint64, lane 0 lowest."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(condition.lanes)), ir.IntType(64))

    return types.uint64(condition), generate


def _compare(builder: Any, element: Any, symbol: str, left: Any, right: Any) -> Any:
    if isinstance(element, types.Float):
        return builder.fcmp_ordered(symbol, left, right)
    return (builder.icmp_signed if element.signed else builder.icmp_unsigned)(symbol, left, right)


def _extreme(symbol: str) -> Any:
    def extreme(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.select(_compare(builder, left.element, symbol, *args), *args)

        return left(left, left), generate

    return intrinsic(extreme)


minimum = _extreme("<")
maximum = _extreme(">")


def permutation(lanes: list[int]) -> Any:
    """A function for kernels that rearranges a vector: lane i of its result is lane `lanes[i]`."""

    def permute(typing_context: Any, vector: Any) -> Any:
        return vector(vector), lambda context, builder, signature, args: _shuffle(builder, args[0], lanes)

    return intrinsic(permute)


def sorting_network(partners: list[int]) -> Any:
    """A function for kernels that, for each number in turn, orders every lane i with lane `i ^ number`."""

    def run(typing_context: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            own, lanes = args[0], range(vector.lanes)
            for partner in partners:
                other = _shuffle(builder, own, [lane ^ partner for lane in lanes])
                low = builder.select(_compare(builder, vector.element, "<", own, other), own, other)
                high = builder.select(_compare(builder, vector.element, ">", own, other), own, other)
                picks = [lane if lane < lane ^ partner else lane + vector.lanes for lane in lanes]
                own = builder.shuffle_vector(low, high, ir.Constant(ir.VectorType(_I32, vector.lanes), picks))
            return own

        return vector(vector), generate

    return intrinsic(run)


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    """`instruction` is the name of an LLVM integer instruction, or a comparison sign."""
    is_comparison = instruction[0] in "<=>"

    @type_callable(function)
    def infer(context: Any) -> Any:
        def result(left, right):  # type: ignore[no-untyped-def]
            if isinstance(left, Vector) and left == right:
                return Vector(types.boolean, left.lanes) if is_comparison else left
            return None

        return result

    @lower_builtin(function, Vector, Vector)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = signature.args[0].element
        if is_comparison:
            return _compare(builder, element, instruction, *args)
        if isinstance(element, types.Float):
            return getattr(builder, f"f{instruction}")(*args, flags=_IN_ORDER)
        return getattr(builder, instruction)(*args)


for _functions, _instruction in (
    ((operator.add, operator.iadd), "add"),
    ((operator.sub, operator.isub), "sub"),
    ((operator.mul, operator.imul), "mul"),
    ((operator.and_,), "and_"),
    ((operator.or_,), "or_"),
    ((operator.lt,), "<"),
    ((operator.gt,), ">"),
    ((operator.eq,), "=="),
):
    for _function in _functions:
        _define_operator(_function, _instruction)
