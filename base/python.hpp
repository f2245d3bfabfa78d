// Values across the Python boundary; arrays cross with no copy. Only binding files include this.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unordered_map.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <span>

namespace chiasm {

namespace nb = nanobind;
using namespace nb::literals;

template <class T>
using ArrayIn = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;
template <class T>
using ArrayOut = nb::ndarray<nb::numpy, T, nb::ndim<1>>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

// The array's memory as items of `Item`: the element type, or a struct of such elements.
template <class Item, class T>
std::span<const Item> view_as(const ArrayIn<T>& array) {
  return {reinterpret_cast<const Item*>(array.data()), array.nbytes() / sizeof(Item)};
}

template <class T>
std::span<const T> view(const ArrayIn<T>& array) {
  return view_as<T>(array);
}

// Hands the vector to NumPy as a flat array of `T`. Needs the GIL.
template <class T, class Item>
ArrayOut<T> to_numpy_as(std::vector<Item>&& items) {
  auto* owned = new std::vector<Item>(std::move(items));
  nb::capsule owner(owned, [](void* p) noexcept { delete static_cast<std::vector<Item>*>(p); });
  return ArrayOut<T>(owned->data(), {owned->size() * sizeof(Item) / sizeof(T)}, owner);
}

template <class T>
ArrayOut<T> to_numpy(std::vector<T>&& items) {
  return to_numpy_as<T>(std::move(items));
}

// Holds the arrays for as long as views of them are in use.
template <class... Arrays>
std::shared_ptr<const void> keep_alive(const Arrays&... arrays) {
  return std::make_shared<std::tuple<Arrays...>>(arrays...);
}

// For a call whose result needs the GIL on its way to Python.
template <class Work>
auto without_gil(Work work) {
  nb::gil_scoped_release released;
  return work();
}

}  // namespace chiasm
