
#include <algorithm>

#include "base/errors.hpp"
#include "base/python.hpp"
#include "learn/neural/contexts.hpp"
#include "learn/neural/network.hpp"
#include "learn/tune/lists.hpp"

namespace chiasm {

namespace {

template <class T>
using Matrix = nb::ndarray<T, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

template <class T>
Rows<T> rows_of(const Matrix<T>& matrix) {
  return {matrix.data(), matrix.shape(0), matrix.shape(1)};
}

bool all_below(const std::int32_t* ids, std::size_t count, std::size_t limit) {
  return std::all_of(ids, ids + count, [&](std::size_t id) { return id < limit; });
}

void bind_contexts(nb::module_& module) {
  module.def(
      "affiliations",
      [](ArrayIn<WordId> source, ArrayIn<WordId> target, ArrayIn<std::int32_t> links) {
        return to_numpy(affiliations(view(source), view(target), view_as<WordLink>(links)));
      },
      "source"_a, "target"_a, "links"_a);
  module.def(
      "windows",
      [](ArrayIn<WordId> words, int first, int last) {
        return to_numpy(windows(view(words), first, last));
      },
      "words"_a, "first"_a, "last"_a);
  module.def(
      "mirror", [](ArrayIn<WordId> words) { return to_numpy(mirror(view(words))); }, "words"_a);
}

void bind_network(nb::module_& module) {
  module.def(
      "descend",
      [](const Matrix<float>& matrix, const nb::ndarray<float, nb::c_contig>& squares,
         const ArrayIn<std::int32_t>& rows, const Matrix<const float>& gradients, float rate) {
        descend(rows_of(matrix), {squares.data(), squares.size()}, view(rows), rows_of(gradients),
                rate);
      },
      "matrix"_a.noconvert(), "squares"_a.noconvert(), "rows"_a, "gradients"_a, "rate"_a,
      WithoutGil());

  module.def(
      "log_probs",
      [](const Matrix<const float>& vectors, const Matrix<const float>& hidden,
         const Matrix<const float>& outputs, const Matrix<const std::int32_t>& contexts,
         const ArrayIn<std::int32_t>& words) {
        if (hidden.shape(0) != contexts.shape(1) * vectors.shape(1) + 1 || hidden.size() == 0 ||
            hidden.shape(1) != outputs.shape(1) ||
            !all_below(contexts.data(), contexts.size(), vectors.shape(0)) ||
            !all_below(words.data(), words.size(), outputs.shape(0))) {
          throw InputError("The model's networks are damaged. Train again.");
        }
        return to_numpy(without_gil([&] {
          const Network network{rows_of(vectors), rows_of(hidden), rows_of(outputs)};
          return log_probs(network, rows_of(contexts), view(words));
        }));
      },
      "vectors"_a, "hidden"_a, "outputs"_a, "contexts"_a, "words"_a);
}

}  // namespace

void bind_learn(nb::module_& module) {
  bind_contexts(module);
  bind_network(module);

  using List = std::tuple<ArrayIn<std::int64_t>, ArrayIn<float>, ArrayIn<std::int32_t>>;
  nb::class_<Lists>(module, "Lists")
      .def(
          "__init__",
          [](Lists* self, const std::vector<List>& lists, std::size_t statistics_width) {
            std::vector<Lists::List> views;
            for (const auto& [columns, features, statistics] : lists) {
              views.push_back({view(columns), view(features), view(statistics)});
            }
            new (self) Lists(std::move(views), statistics_width);
          },
          "lists"_a.noconvert(), "statistics_width"_a, nb::keep_alive<1, 2>())
      .def("best", &Lists::best, "weights"_a, WithoutGil())
      .def("expect", &Lists::expect, "weights"_a, WithoutGil())
      .def("gradient", &Lists::gradient, "gains"_a, "size"_a, WithoutGil());
}

}  // namespace chiasm
