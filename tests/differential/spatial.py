"""Generators for operators on images: windows, resampling and boxes."""

import numpy as np
from case import FLOATS, generates


def window(c, rank, dilates=True, pads_below_kernel=False):
    """Attributes of a sliding window, and a spatial shape that it fits into."""
    kernel = [c.pick(1, 3, 3, 5)] * rank if c.chance() else c.ints(rank, 1, 4)
    auto_pad = c.pick(*[None] * 6, "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    is_same = auto_pad in ("SAME_UPPER", "SAME_LOWER")
    dilations = c.maybe(c.ints(rank, 1, 3), 0.25) if dilates and not is_same else None
    strides = c.pick(None, None, [2] * rank, c.ints(rank, 1, 3))
    if is_same and strides:  # A stride beyond the kernel would ask for negative padding.
        strides = list(map(min, strides, kernel))
    pads = c.pick(None, [k // 2 for k in kernel * 2], [c.int(0, k - 1 if pads_below_kernel else k) for k in kernel * 2])
    spans = [(k - 1) * d + 1 for k, d in zip(kernel, dilations or [1] * rank, strict=True)]
    shape = [span + c.int(0, [70, 18, 4][rank - 1]) for span in spans]
    attributes = {"kernel_shape": kernel, "auto_pad": auto_pad, "dilations": dilations, "strides": strides}
    return attributes | {"pads": pads if auto_pad in (None, "NOTSET") else None}, shape


def convolution_shapes(c):
    """The attributes, and the shapes of the input and the weights."""
    attributes, shape = window(c, c.pick(1, 2, 2, 2, 3))
    dense, depthwise = (1, c.size(), c.size()), (c.size(), 1, c.pick(1, 1, 2))
    group, inputs, outputs = c.pick(dense, dense, depthwise, (c.int(2, 3), c.int(1, 9), c.int(1, 18)))
    c.distrust("reference", inputs * outputs * group > 200)  # It would take too long.
    weights = [group * outputs, inputs, *attributes["kernel_shape"]]
    attributes |= {"group": group, "kernel_shape": c.maybe(attributes["kernel_shape"])}
    return attributes, [c.pick(1, 1, 2), group * inputs, *shape], weights


@generates("Conv")
def conv(c):
    attributes, x, w = convolution_shapes(c)
    dtype = c.dtype()
    weights = c.array(w, dtype, -1, 1) / np.array(np.sqrt(np.prod(w[1:])), dtype)
    return c.node(c.array(x, dtype), weights, c.maybe(c.array(w[:1], dtype)), **attributes)


@generates("ConvTranspose")
def conv_transpose(c):
    attributes, x, w = convolution_shapes(c)
    c.distrust("reference", attributes["group"] > 1 or np.prod(x) * w[0] > 3000)
    c.distrust("runtime", c.opset < 11 and str(attributes["auto_pad"]).startswith("SAME"))
    padding = c.maybe([c.int(0, stride - 1) for stride in attributes["strides"] or []] or None, 0.3)
    weights = c.array([x[1], w[0] // attributes["group"], *w[2:]], "float32", -0.2, 0.2)
    return c.node(c.array(x), weights, c.maybe(c.array(w[:1])), output_padding=padding, **attributes)


@generates("DeformConv")
def deform_conv(c):
    group, offset_group, kernel, out = c.int(1, 2), c.int(1, 2), c.ints(2, 1, 3), c.ints(2, 1, 3)
    x = c.array([1, 4, out[0] + kernel[0] - 1, out[1] + kernel[1] - 1])
    taps = offset_group * kernel[0] * kernel[1]
    inputs = [x, c.array([2, 4 // group, *kernel]), c.array([1, 2 * taps, *out], "float32", -1.5, 1.5)]
    inputs += [c.maybe(c.array([2])), c.maybe(c.array([1, taps, *out], "float32", 0, 1))]
    return c.node(*inputs, group=group, offset_group=offset_group)


@generates("MaxPool AveragePool LpPool")
def pool(c):
    dilates = c.opset >= {"MaxPool": 10, "AveragePool": 19, "LpPool": 18}[c.op]
    attributes, shape = window(c, c.pick(1, 2, 2, 2, 3), dilates, pads_below_kernel=True)
    x = c.array([c.int(1, 2), c.size(), *shape], c.dtype(), -50, 50)
    c.distrust("reference", x.size > 1500)
    if attributes["auto_pad"] is None:
        attributes["ceil_mode"] = c.flag()
        c.distrust("reference", attributes["ceil_mode"] and c.op != "MaxPool")  # It counts what overhangs the padding.
    if c.op == "MaxPool" and c.opset >= 8 and x.dtype == "float32" and c.chance(0.3):
        return c.node(x, storage_order=c.flag() if len(shape) < 3 else None, outputs=2, **attributes)
    x = x / np.array(25, x.dtype) if x.dtype.kind == "f" else x
    return c.node(x, count_include_pad=c.flag(), p=c.pick(None, 1, 2, 3), **attributes)


@generates("GlobalAveragePool GlobalMaxPool GlobalLpPool")
def global_pool(c):
    x = c.array([c.int(1, 2), c.size(), *c.ints(c.int(1, 3), 1, 7)], c.dtype(), -1, 1)
    c.distrust("reference", x.ndim != 4)
    return c.node(x, p=c.pick(None, 1, 3))


@generates("MaxUnpool")
def max_unpool(c):
    named = {"kernel_shape": [2, 2], "strides": [2, 2]}
    pooled = c.add("MaxPool", c.array([c.int(1, 2), c.int(1, 3), 2 * c.int(1, 4), 2 * c.int(1, 4)]), outputs=2, **named)
    return c.node(*pooled, **named)


@generates("Col2Im")
def col2im(c):
    rank = c.int(2, 3)
    block, strides, dilations, pads = (c.ints(count, 1, 2) for count in (rank, rank, rank, 2 * rank))
    image = c.ints(rank, 3, 5)
    padded = np.add(image, np.add(pads[:rank], pads[rank:]))
    places = (padded - np.multiply(dilations, np.subtract(block, 1)) - 1) // strides + 1
    x = c.array([c.int(1, 2), c.int(1, 2) * np.prod(block), np.prod(places)])
    return c.node(x, image, block, strides=strides, dilations=dilations, pads=pads)


@generates("Resize Upsample")
def resize(c):
    mode = c.pick("nearest", "linear", "cubic" if c.opset >= 11 else "nearest")
    dtype = c.dtype(among=["float32", "int32", "uint8"] if mode == "nearest" else ["float32"])
    x = c.array([c.int(1, 2), c.int(1, 3), *c.ints(2, 2, 7)], dtype, -9, 9)
    # Scales that a float holds exactly, so that rounding never decides which element is nearest.
    scales = [1.0, 1.0, *(c.pick(1.0, 2.0, 2.0, 4.0, *([0.5, 0.75, 1.5] if c.op == "Resize" else [])) for _ in "hw")]
    if c.opset < 11:
        c.distrust("reference")
        return c.node(x, scales=scales, mode=mode)
    transforms = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric", "tf_crop_and_resize"]
    transform = c.pick(None, *transforms, *["half_pixel_symmetric"] * (c.opset >= 19))
    named = {"mode": mode, "coordinate_transformation_mode": transform, "cubic_coeff_a": c.maybe(-0.5)}
    named["nearest_mode"] = c.pick(None, "round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    named["exclude_outside"] = c.flag() if mode == "cubic" else None
    named["antialias"] = c.maybe(1, 0.25) if mode != "nearest" else None
    named["axes"] = axes = c.pick(None, [2, 3], [3, 2]) if c.opset >= 18 else None
    kept = axes or range(4)
    nothing = c.constant(np.zeros(0, np.float32)) if c.opset < 13 else None
    roi = nothing
    if transform == "tf_crop_and_resize":
        starts, ends = [0, 0, c.pick(0, 0.25), c.pick(-0.25, 0.5)], [1, 1, c.pick(0.75, 1.25), 0.75]
        roi = np.array([bounds[axis] for bounds in (starts, ends) for axis in kept], np.float32)
        named["extrapolation_value"] = c.maybe(7.0)
    elif c.chance():
        return c.node(x, roi, [scales[axis] for axis in kept], **named)
    sizes = [*x.shape[:2], *c.ints(2, 1, 12)]
    named["keep_aspect_ratio_policy"] = c.pick(None, "not_larger", "not_smaller") if axes and roi is None else None
    return c.node(x, roi, nothing, [sizes[axis] for axis in kept], **named)


@generates("GridSample")
def grid_sample(c):
    rank, batch = c.pick(2, 2, 3) if c.opset >= 20 else 2, c.int(1, 2)
    mode = c.pick("nearest", "linear", "cubic" if rank == 2 else "linear")
    mode = "bi" + mode if c.opset < 20 and mode != "nearest" else mode
    x = c.array([batch, c.int(1, 2), *c.ints(rank, 1, 5)])
    grid = c.array([batch, *c.ints(rank, 1, 3), rank], "float32", -1.7, 1.7)
    return c.node(x, grid, mode=mode, padding_mode=c.pick(None, "border", "reflection"), align_corners=c.flag())


@generates("AffineGrid")
def affine_grid(c):
    rank, batch = c.int(2, 3), c.int(1, 2)
    theta = c.array([batch, rank, rank + 1], c.dtype(among=FLOATS[:2]))
    return c.node(theta, [batch, 1, *c.ints(rank, 2, 5)], align_corners=c.flag())


def boxes(c, shape, reach):
    corners = c.array([*shape, 2], "float32", 0, reach)
    return np.concatenate([corners, corners + c.array([*shape, 2], "float32", 0.3, reach)], -1)


@generates("RoiAlign")
def roi_align(c):
    count = c.int(1, 3)
    named = {"output_height": c.int(1, 3), "output_width": c.int(1, 3), "sampling_ratio": c.maybe(c.int(0, 2))}
    named |= {"mode": c.pick(None, "max"), "spatial_scale": c.maybe(0.5)}
    named["coordinate_transformation_mode"] = c.pick(None, "output_half_pixel")
    c.distrust("reference", c.opset < 16)  # It shifts by half a pixel in every version.
    return c.node(c.array([2, 2, 6, 7]), boxes(c, [count], 4), c.ints(count, 0, 1), **named)


@generates("MaxRoiPool")
def max_roi_pool(c):
    rois = np.concatenate([np.array([[0], [1]], np.float32), boxes(c, [2], 5)], -1)
    return c.node(c.array([2, 2, 8, 7]), rois, pooled_shape=c.ints(2, 1, 3), spatial_scale=c.maybe(0.5))


@generates("NonMaxSuppression")
def non_max_suppression(c):
    batch, count = c.int(1, 2), c.int(1, 20)
    inputs = [boxes(c, [batch, count], 2), c.array([batch, c.int(1, 3), count], "float32", 0, 1)]
    inputs += [[c.int(0, 9)], [c.real(0, 1)], c.maybe([c.real(0, 1)])]
    return c.node(*inputs, center_point_box=c.flag())
