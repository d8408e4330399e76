// Reads and makes arrays with NumPy's C API, which costs a tenth of the buffer protocol or DLPack for each.
#include "values.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <nanobind/ndarray.h>
#include <numpy/arrayobject.h>

#include <memory>

namespace python {
namespace {

using ol::DataType;

struct NumpyType {
    DataType type;
    int number;
    char kind;
};

constexpr NumpyType numpy_types[] = {
    {DataType::Float, NPY_FLOAT32, 'f'},       {DataType::Int64, NPY_INT64, 'i'},
    {DataType::Int32, NPY_INT32, 'i'},         {DataType::UInt8, NPY_UINT8, 'u'},
    {DataType::Bool, NPY_BOOL, 'b'},           {DataType::Float16, NPY_FLOAT16, 'f'},
    {DataType::Double, NPY_FLOAT64, 'f'},      {DataType::Int8, NPY_INT8, 'i'},
    {DataType::Int16, NPY_INT16, 'i'},         {DataType::UInt16, NPY_UINT16, 'u'},
    {DataType::UInt32, NPY_UINT32, 'u'},       {DataType::UInt64, NPY_UINT64, 'u'},
    {DataType::Complex64, NPY_COMPLEX64, 'c'}, {DataType::Complex128, NPY_COMPLEX128, 'c'},
};

/// Not when the module loads, so that the command line starts without it.
void import_numpy() {
    if (PyArray_ImportNumPyAPI() < 0) {
        throw nb::python_error();
    }
}

/// Null unless it is a plain array in row-major order, aligned, and with this machine's order of bytes.
PyArrayObject* as_laid_out_array(nb::handle object) {
    auto* array = reinterpret_cast<PyArrayObject*>(object.ptr());
    return PyArray_CheckExact(object.ptr()) && PyArray_ISCARRAY_RO(array) ? array : nullptr;
}

/// By kind and size, since C has two names for one integer type, and NumPy a number for each.
DataType element_type_of(PyArrayObject* array) {
    const PyArray_Descr* description = PyArray_DESCR(array);
    const auto size = static_cast<size_t>(PyArray_ITEMSIZE(array));
    for (const NumpyType& known : numpy_types) {
        if (known.kind == description->kind && ol::element_size(known.type) == size &&
            description->type_num < NPY_USERDEF) {
            return known.type;
        }
    }
    return DataType::Undefined;
}

/// Indices and sizes are checked before they are used, so a thread that wrote to them during the run could lead it
/// astray. Copying them takes next to no time.
bool may_be_indices(const ol::TensorView& view) {
    return (view.type() == DataType::Int64 || view.type() == DataType::Int32) && view.size() > 0 &&
           view.size_bytes() <= size_t{1} << 20;
}

Value copied(const ol::TensorView& view) {
    ol::Tensor copy = ol::Tensor::copy_of(view).value();
    return {copy.view(), {}, copy};
}

Value value_of_array(PyArrayObject* array, DataType type) {
    const std::span<const npy_intp> sizes(PyArray_DIMS(array), static_cast<size_t>(PyArray_NDIM(array)));
    const ol::TensorView view(type, PyArray_DATA(array), ol::Shape(sizes));
    return may_be_indices(view) ? copied(view) : Value{view, nb::borrow(reinterpret_cast<PyObject*>(array))};
}

DataType tensor_type(int number) {
    const auto type = static_cast<DataType>(number);
    if (number <= 0 || number >= static_cast<int>(DataType::Sequence) || ol::element_size(type) == 0) {
        throw ol::Error(ol::ErrorCode::InvalidArgument, "there is no element type ", number);
    }
    return type;
}

Value value_of_bits(int number, nb::handle bits) {
    import_numpy();
    const DataType type = tensor_type(number);
    PyArrayObject* array = as_laid_out_array(bits);
    if (array == nullptr || type == DataType::String ||
        ol::element_size(element_type_of(array)) != ol::element_size(type)) {
        throw ol::Error(ol::ErrorCode::InvalidArgument, "the array cannot be read as ", type);
    }
    return value_of_array(array, type);
}

Value value_of_strings(const std::vector<int64_t>& shape, const std::vector<nb::bytes>& strings) {
    std::vector<std::string_view> views;
    views.reserve(strings.size());
    for (const nb::bytes& text : strings) {
        views.push_back(view_of(text));
    }
    return copied({views, ol::Shape(shape)});
}

template <DataType Container>
Value value_of_items(const std::vector<Value>& items) {
    struct Items {
        std::vector<Value> values;
        std::vector<ol::TensorView> views = {};
    };
    auto held = std::make_unique<Items>(Items{items});
    for (const Value& item : items) {
        held->views.push_back(item.view);
    }
    const ol::TensorView view(Container, held->views.data(), {items.size()});
    return {view, nb::capsule(held.release(), [](void* old) noexcept { delete static_cast<Items*>(old); })};
}

/// Without `data`, the array has memory of its own.
nb::object new_array(int number, const ol::Shape& shape, const void* data) {
    npy_intp sizes[ol::max_rank] = {};
    std::copy(shape.begin(), shape.end(), sizes);
    return checked(data != nullptr ? PyArray_SimpleNewFromData(shape.rank(), sizes, number, const_cast<void*>(data))
                                   : PyArray_SimpleNew(shape.rank(), sizes, number));
}

nb::object array_on(int number, const ol::TensorView& view, nb::handle owner) {
    nb::object array = new_array(number, view.shape(), view.size() > 0 ? view.data() : nullptr);
    if (view.size() > 0 &&
        PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array.ptr()), owner.inc_ref().ptr()) < 0) {
        throw nb::python_error();
    }
    return array;
}

nb::object array_of_strings(const ol::TensorView& view) {
    nb::object array = new_array(NPY_OBJECT, view.shape(), nullptr);
    auto** element = static_cast<PyObject**>(PyArray_DATA(reinterpret_cast<PyArrayObject*>(array.ptr())));
    for (const std::string_view text : view.as<std::string_view>()) {
        *element++ = to_str(text).release().ptr();
    }
    return array;
}

nb::object object_of(const ol::TensorView& view, nb::handle owner);

/// In the order of the keys, as in ONNX Runtime.
nb::object dict_of(std::span<const ol::TensorView> halves, nb::handle owner) {
    const auto keys = nb::cast<nb::list>(object_of(halves[0], owner).attr("tolist")());
    const auto values = nb::cast<nb::list>(object_of(halves[1], owner).attr("tolist")());
    nb::list pairs;
    for (size_t i = 0; i < std::min(keys.size(), values.size()); ++i) {
        pairs.append(nb::make_tuple(keys[i], values[i]));
    }
    pairs.sort();
    return nb::handle(&PyDict_Type)(pairs);
}

nb::object object_of(const ol::TensorView& view, nb::handle owner) {
    for (const NumpyType& known : numpy_types) {
        if (known.type == view.type()) {
            return array_on(known.number, view, owner);
        }
    }
    switch (view.type()) {
        case DataType::String:
            return array_of_strings(view);
        case DataType::Sequence: {
            nb::list items;
            for (const ol::TensorView& item : view.as<ol::TensorView>()) {
                items.append(object_of(item, owner));
            }
            return items;
        }
        case DataType::Optional:
            return view.size() == 0 ? nb::none() : object_of(view.as<ol::TensorView>()[0], owner);
        case DataType::Map:
            return dict_of(view.as<ol::TensorView>(), owner);
        case DataType::Undefined:
            return nb::none();
        default:
            return nb::make_tuple(static_cast<int>(view.type()),
                                  array_on(ol::element_size(view.type()) == 2 ? NPY_UINT16 : NPY_UINT8, view, owner));
    }
}

/// DLPack's code and size of the elements, and an array of integers with their bits: for the types that NumPy refuses.
nb::tuple dlpack_bits(const nb::ndarray<nb::ro, nb::device::cpu>& tensor) {
    using Imported = std::remove_cvref_t<decltype(tensor)>;
    std::vector<size_t> shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
    const nb::capsule owner(new Imported(tensor), [](void* old) noexcept { delete static_cast<Imported*>(old); });
    const nb::dlpack::dtype bits{static_cast<uint8_t>(nb::dlpack::dtype_code::UInt), tensor.dtype().bits, 1};
    nb::ndarray<nb::numpy, nb::ro> array(tensor.data(), shape.size(), shape.data(), owner, tensor.stride_ptr(), bits);
    return nb::make_tuple(tensor.dtype().code, array.cast());
}

}  // namespace

std::optional<Feed> Feed::of(nb::handle dictionary) {
    if (!PyDict_Check(dictionary.ptr())) {
        return std::nullopt;
    }
    import_numpy();
    Feed feed;
    const auto count = static_cast<size_t>(PyDict_Size(dictionary.ptr()));
    feed.tensors.reserve(count);
    feed.held_.reserve(2 * count);
    PyObject* key = nullptr;
    PyObject* given = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(dictionary.ptr(), &position, &key, &given) != 0;) {
        if (given == Py_None) {
            continue;
        }
        // A name that is no UTF-8 comes as bytes.
        Py_ssize_t length = 0;
        const char* name = PyBytes_Check(key) ? PyBytes_AsString(key) : PyUnicode_AsUTF8AndSize(key, &length);
        length = PyBytes_Check(key) ? PyBytes_Size(key) : length;
        PyArrayObject* array = as_laid_out_array(given);
        const DataType type = array != nullptr ? element_type_of(array) : DataType::Undefined;
        if (name == nullptr || (type == DataType::Undefined && !nb::isinstance<Value>(given))) {
            PyErr_Clear();
            return std::nullopt;
        }
        feed.held_.push_back({{}, nb::borrow(key)});
        feed.held_.push_back(array != nullptr ? value_of_array(array, type) : nb::cast<Value>(nb::handle(given)));
        feed.tensors.push_back({{name, static_cast<size_t>(length)}, feed.held_.back().view});
    }
    return feed;
}

nb::object to_python(const ol::Tensor& tensor) {
    import_numpy();
    const nb::capsule owner(new ol::Tensor(tensor), [](void* old) noexcept { delete static_cast<ol::Tensor*>(old); });
    return object_of(tensor.view(), owner);
}

void bind_values(nb::module_& module) {
    nb::class_<Value>(module, "Value")
        .def_static("tensor", value_of_bits)
        .def_static("strings", value_of_strings)
        .def_static("sequence", value_of_items<DataType::Sequence>)
        .def_static("map", value_of_items<DataType::Map>);
    module.def("dlpack_bits", dlpack_bits);
    module.def("type_name", [](int number) { return to_str(ol::name_of(tensor_type(number))); });
}

}  // namespace python
