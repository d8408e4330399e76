"""Case: a small model under construction, with the random choices that generators make."""

import functools
import importlib
import random
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper, numpy_helper

OLDEST_OPSET = 7  # ONNX Runtime has nothing older, and the reference follows later versions.
NEWEST_OPSET = 29
OTHER_OPSETS = {"ai.onnx.ml": 3, "com.microsoft": 1}
NUMPY_TYPES = {"float": "float32", "double": "float64", "string": "object"} | {
    name: name for name in "float16 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool".split()
}
FLOATS = ("float32", "float64", "float16")
AWKWARD_SIZES = [7, 8, 9, 15, 16, 17, 23, 31, 32, 33, 47, 49, 64, 65, 97, 130]

SCHEMAS = onnx.defs.get_all_schemas_with_history()
GENERATORS = {}


def generates(names, domain=""):
    """Registers a function of (case) for each of the named operators. It returns the outputs."""

    def register(function):
        for name in names.split():
            is_namesake = domain and onnx.defs.has(name)  # Such as ONNX Runtime's own Gelu.
            GENERATORS[f"{domain}.{name}" if is_namesake else name] = (domain, function)
        return function

    return register


def every_generator():
    """The domain and the function for each operator, once every family has registered its own."""
    families = "elementwise movement numeric spatial quantized sequential language recent classical contrib graphs"
    for family in [*families.split(), "blocks"]:
        importlib.import_module(family)
    return GENERATORS


@functools.cache
def schema_of(op, opset, domain=""):
    return onnx.defs.get_schema(op, OTHER_OPSETS.get(domain, opset), domain) if onnx.defs.has(op, domain) else None


def versions_of(op):
    found = [s for s in SCHEMAS if s.name == op and not s.domain and s.since_version <= NEWEST_OPSET]
    return sorted(s.since_version for s in found if not s.deprecated)


@dataclass
class Value:
    name: str
    element: int = 0  # Declared for an output whose type ONNX Runtime cannot infer.


class Case:
    def __init__(self, op, domain, seed):
        self.op = op.rpartition(".")[2]
        self.domain = domain
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(self.random.getrandbits(64))
        versions = versions_of(op) if not domain else []
        self.opset = max(self.pick(*versions or [13, 14, 17, 18, 20]), OLDEST_OPSET)
        self.nodes, self.inputs, self.initializers, self.feeds = [], [], [], {}
        self.value_count = 0
        self.oracles = {"runtime", "reference"}
        self.is_half = False
        self.slack = 0  # Added to the absolute tolerance.

    def pick(self, *choices):
        return self.random.choice(choices)

    def int(self, low, high):
        return self.random.randint(low, high)

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def real(self, low=-2, high=2):
        return round(self.random.uniform(low, high), 2)

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def maybe(self, value, probability=0.5):
        return value if self.chance(probability) else None

    def flag(self):
        return self.pick(None, 0, 1)

    def size(self):
        """Small, or near a multiple of a vector's length."""
        return self.pick(*AWKWARD_SIZES) if self.chance(0.4) else self.int(1, 6)

    def shape(self, lowest_rank=0, highest_rank=4, empty=0.06):
        shape = self.ints(self.int(lowest_rank, highest_rank), 1, 4)
        for _ in range(2 if shape else 0):
            shape[self.random.randrange(len(shape))] = self.size()
        if shape and self.chance(empty):
            shape[self.random.randrange(len(shape))] = 0
        return shape

    def narrower(self, shape):
        """A shape that broadcasts to `shape`."""
        if self.chance(0.3):
            return list(shape)
        return [size if self.chance(0.6) else 1 for size in shape[self.int(0, len(shape)) :]]

    def axis(self, rank):
        return self.int(-rank if self.opset >= 11 else 0, rank - 1)

    def axes(self, rank, fewest=1):
        chosen = self.random.sample(range(rank), self.int(min(fewest, rank), rank))
        return [axis - rank if self.opset >= 11 and self.chance(0.4) else axis for axis in chosen]

    def dtype(self, index=0, among=None):
        """A type that the operator's input takes, most often float."""
        types = schema_of(self.op, self.opset, self.domain).inputs[index].types
        allowed = [dtype for name, dtype in NUMPY_TYPES.items() if f"tensor({name})" in types]
        allowed = [dtype for dtype in allowed if among is None or dtype in among]
        return "float32" if "float32" in allowed and self.chance() else self.pick(*allowed)

    def array(self, shape, dtype="float32", low=-3, high=3):
        self.is_half |= dtype == "float16"
        if dtype in FLOATS:
            return np.asarray(self.numbers.uniform(low, high, shape), dtype)
        if dtype == "object":
            return np.asarray(self.numbers.choice(["", "a", "B b", "c,é,"], shape)).astype(object)
        if dtype == "bool":
            return np.asarray(self.numbers.random(shape) < 0.5)
        low = max(low, np.iinfo(dtype).min)
        return np.asarray(self.numbers.integers(low, high, shape, endpoint=True), dtype)

    def bytes(self, shape, dtype):
        return self.array(shape, dtype, np.iinfo(dtype).min, np.iinfo(dtype).max)

    def distrust(self, oracle, when=True):
        """For where an oracle is known to depart from the specification."""
        if when:
            self.oracles.discard(oracle)

    def name(self):
        self.value_count += 1
        return f"v{self.value_count}"

    def constant(self, array):
        self.initializers.append(numpy_helper.from_array(np.asarray(array), self.name()))
        return Value(self.initializers[-1].name)

    def input(self, array):
        name = self.name()
        is_free = self.chance(0.3)
        dims = [f"{name}_{axis}" if is_free and self.chance() else size for axis, size in enumerate(array.shape)]
        self.inputs.append(helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), dims))
        self.feeds[name] = array
        return Value(name)

    def operand(self, given):
        if given is None or isinstance(given, Value):
            return given.name if given else ""
        array = np.asarray(given, np.int64 if isinstance(given, list) and not given else None)
        array = array.astype(np.float32) if array.dtype == float and not hasattr(given, "dtype") else array
        return (self.constant if self.chance(0.6 if self.feeds else 0.05) else self.input)(array).name

    def add(self, op, *inputs, outputs=1, domain="", **named):
        """A named argument is an attribute or an input, as this opset has it, and is dropped if it is neither."""
        schema = schema_of(op, self.opset, domain)
        named = {key: value for key, value in named.items() if value is not None}
        inputs = list(inputs)
        if schema:
            inputs += [named.pop(formal.name, None) for formal in schema.inputs[len(inputs) :]]
            named = {key: value for key, value in named.items() if key in schema.attributes}
        names = [self.operand(given) for given in inputs]
        while names and not names[-1]:
            names.pop()
        results = [Value(self.name()) for _ in range(outputs)]
        node = helper.make_node(op, names, [result.name for result in results], domain=domain)
        for key, value in named.items():
            value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
            node.attribute.append(helper.make_attribute(key, value, attr_type=7 if value == [] else None))
        self.nodes.append(node)
        return results if outputs > 1 else results[0]

    def node(self, *inputs, **named):
        """The operator under test."""
        return self.add(self.op, *inputs, domain=self.domain, **named)

    def subgraph(self, input_types, build):
        """`build` takes a value for each type, and returns the outputs. They have no declared types."""
        outer, self.nodes = self.nodes, []
        inputs = [helper.make_tensor_value_info(self.name(), dtype, shape) for dtype, shape in input_types]
        results = [self.add("Identity", result) for result in build(*(Value(value.name) for value in inputs))]
        inner, self.nodes = self.nodes, outer
        return helper.make_graph(inner, self.name(), inputs, [onnx.ValueInfoProto(name=r.name) for r in results])

    def model(self, outputs):
        """Raises if shape inference finds the model invalid."""
        outputs = [outputs] if isinstance(outputs, Value) else outputs
        declared = [onnx.ValueInfoProto(name=value.name) for value in outputs]
        for info, value in zip(declared, outputs, strict=True):
            if value.element:
                info.type.tensor_type.elem_type = value.element
        graph = helper.make_graph(self.nodes, self.op, self.inputs, declared, self.initializers)
        opsets = [helper.make_opsetid(*pair) for pair in {"": self.opset, **OTHER_OPSETS}.items()]
        model = helper.make_model(graph, ir_version=10, opset_imports=opsets)
        model = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
        del model.graph.value_info[:]
        for value in model.graph.output:
            if not value.type.HasField("tensor_type"):
                value.ClearField("type")
            elif self.chance():
                value.type.tensor_type.ClearField("shape")
        return model


def type_number(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def tensor_of(array):
    return numpy_helper.from_array(np.asarray(array))
