// The one extension module. Each folder binds its own C++.
#include <nanobind/nanobind.h>

namespace chiasm {
void bind_base(nanobind::module_& module);
void bind_alignment(nanobind::module_& module);
void bind_tables(nanobind::module_& module);
void bind_extraction(nanobind::module_& module);
void bind_examples(nanobind::module_& module);
void bind_lm(nanobind::module_& module);
void bind_classes(nanobind::module_& module);
void bind_decoder(nanobind::module_& module);
void bind_forest(nanobind::module_& module);
void bind_search(nanobind::module_& module);
void bind_eval(nanobind::module_& module);
void bind_learn(nanobind::module_& module);
void bind_induction(nanobind::module_& module);
}  // namespace chiasm

NB_MODULE(_native, module) {
  chiasm::bind_base(module);
  chiasm::bind_alignment(module);
  chiasm::bind_tables(module);
  chiasm::bind_extraction(module);
  chiasm::bind_examples(module);
  chiasm::bind_lm(module);
  chiasm::bind_classes(module);
  chiasm::bind_decoder(module);
  chiasm::bind_forest(module);
  chiasm::bind_search(module);
  chiasm::bind_eval(module);
  chiasm::bind_learn(module);
  chiasm::bind_induction(module);
}
