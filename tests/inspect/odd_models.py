"""Models with hostile names, and with every kind of type, tensor and attribute."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

HOSTILE_NAMES = [
    "</script><script>document.title='owned'</script>",
    "<img src=x onerror=\"document.title='owned'\">",
    "<!--<script>",
    "a\"b'c\\",
    "\\N \\G \\l",
    "&amp; &foo; &#0;",
    "]]> -> }; [",
    "${1} `x`",
    "line\nbreak\x1b[31m\u202e",
    "模型 \U0001f600 \uffff",
    "__proto__",
    "float",
    "# 1.5",
]


def value(name, shape=("n", 4), kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def hostile_model():
    """A chain in which each name stands for a node, a value, an operator, an attribute, a weight and a size."""
    nodes, weights, infos = [], [], []
    last = "x"
    for name in HOSTILE_NAMES:
        weights.append(numpy_helper.from_array(np.array([name], dtype=object), name + "w"))
        nodes.append(helper.make_node(name, [last, name + "w"], [name], name, domain=name))
        nodes[-1].attribute.append(helper.make_attribute(name, name))
        infos.append(value(name, [name, 4]))
        last = name
    branch = helper.make_graph([helper.make_node("Neg", [last], ["inner"], last)], "branch", [], [value("inner")])
    nodes.append(helper.make_node("If", ["flag"], ["y"], "choice", else_branch=branch))
    nodes[-1].attribute.append(helper.make_attribute(HOSTILE_NAMES[0], branch))
    inputs = [value("x"), value("flag", [], TensorProto.BOOL)]
    graph = helper.make_graph(nodes, HOSTILE_NAMES[0], inputs, [value("y")], weights, value_info=infos)
    model = helper.make_model(graph, producer_name=HOSTILE_NAMES[3], doc_string=HOSTILE_NAMES[8])
    helper.set_model_props(model, dict.fromkeys(HOSTILE_NAMES, '"'))
    return model


def tensors_of_every_type():
    """Random bits, so that floats include denormals, infinities and NaNs. Five elements end inside a packed byte."""
    random = np.random.default_rng(1)
    for kind in range(1, TensorProto.INT2 + 1):
        dtype = helper.tensor_dtype_to_np_dtype(kind)
        if kind == TensorProto.STRING:
            array = np.array(["", 'a"', "\\"], dtype=object)
        elif kind == TensorProto.BOOL or TensorProto.DataType.Name(kind).endswith(("INT2", "INT4", "E2M1")):
            array = np.array([1, 0, 1, -1, -2]).astype(dtype)
        else:
            array = np.frombuffer(random.bytes(2000 * dtype.itemsize), dtype).reshape(2, -1)
        yield numpy_helper.from_array(array, f"tensor{kind}")
    edges = [0.0, -0.0, np.inf, -np.inf, np.nan, 1e-45, 3.4028235e38, 1e10]
    yield helper.make_tensor("edges", TensorProto.FLOAT, [len(edges)], edges)
    yield helper.make_tensor("limits", TensorProto.INT64, [2], [-(2**63), 2**63 - 1])
    yield helper.make_tensor("scalar", TensorProto.DOUBLE, [], [0.1])
    yield helper.make_tensor("empty", TensorProto.FLOAT, [0, 3], [])


def types_of_every_kind():
    tensor = helper.make_tensor_type_proto(TensorProto.INT8, [None, "a b", "seq", -1, 0])
    opaque = onnx.TypeProto(opaque_type={"domain": "a.b", "name": "c"})
    return [
        tensor,
        opaque,
        helper.make_tensor_type_proto(TensorProto.FLOAT, None),
        helper.make_tensor_type_proto(TensorProto.FLOAT, []),
        helper.make_sparse_tensor_type_proto(TensorProto.FLOAT, [2]),
        helper.make_optional_type_proto(helper.make_sequence_type_proto(tensor)),
        helper.make_map_type_proto(TensorProto.STRING, tensor),
    ]


def function():
    body = helper.make_node("LeakyRelu", ["a"], ["map"])
    body.attribute.append(helper.make_attribute_ref("alpha", onnx.AttributeProto.FLOAT))
    body.attribute.append(helper.make_attribute_ref("some list", onnx.AttributeProto.INTS))
    defaults = [helper.make_attribute("alpha", 2.0)]
    opsets = [helper.make_opsetid("", 21)]
    return helper.make_function(
        "my-domain", "F 1", ["a"], ["map"], [body], opsets, ["some list"], defaults, "doc", "v2", [value("a")]
    )


def complete_model():
    sparse = helper.make_sparse_tensor(
        numpy_helper.from_array(np.array([1.5, 2], np.float32), "sparse"),
        numpy_helper.from_array(np.array([1, 4])),
        [2, 3],
    )
    types = types_of_every_kind()
    attributes = {"f": 1.0, "z": -0.0, "nan": np.nan, "fs": [2.0, -np.inf], "i": -1, "is": [1], "s": "", "ss": ["a"]}
    attributes |= {f"type{index}": kind for index, kind in enumerate(types)}
    attributes |= {f"t{index}": helper.make_tensor(name, 1, [], [1]) for index, name in enumerate(["", "t", "a/b"])}
    attributes |= {f"g{index}": helper.make_graph([], name, [], []) for index, name in enumerate(["", "inf_", "a-b"])}
    odd = helper.make_node("Odd", ["", "x", ""], ["", "out"], domain="a.b", **attributes)
    for name, kind in {"no_ints": "INTS", "no_floats": "FLOATS", "no_strings": "STRINGS"}.items():
        odd.attribute.append(onnx.AttributeProto(name=name, type=kind))
    nodes = [
        odd,
        helper.make_node("Silent", [], []),
        helper.make_node("Constant", [], ["dense"], sparse_value=sparse),
        helper.make_node("F 1", ["x"], ["y"], domain="my-domain", overload="v2"),
    ]
    inputs = [value("x"), value("edges", [8])] + [helper.make_value_info(f"in{i}", t) for i, t in enumerate(types)]
    outputs = [value("y"), onnx.ValueInfoProto(name="out")]
    graph = helper.make_graph(nodes, "", inputs, outputs, list(tensors_of_every_type()), sparse_initializer=[sparse])
    return helper.make_model(graph, functions=[function()], model_version=7, domain="org.example")
