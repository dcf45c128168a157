#include "kernels/kernels.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {

void add_value_kernels(Kernels& table);
void add_prim_kernels(Kernels& table);
void add_kd_build_kernels(Kernels& table);
void add_kd_neighbour_kernels(Kernels& table);
void add_kd_search_kernels(Kernels& table);
void add_dense_kernels(Kernels& table);
void add_candidate_kernels(Kernels& table);
void add_window_kernels(Kernels& table);
void add_all_pairs_kernels(Kernels& table);
void add_column_kernels(Kernels& table);
void add_gaussian_kernels(Kernels& table);

Kernels make_kernels() {
  Kernels table{};
  add_value_kernels(table);
  add_prim_kernels(table);
  add_kd_build_kernels(table);
  add_kd_neighbour_kernels(table);
  add_kd_search_kernels(table);
  add_dense_kernels(table);
  add_candidate_kernels(table);
  add_window_kernels(table);
  add_all_pairs_kernels(table);
  add_column_kernels(table);
  add_gaussian_kernels(table);
  return table;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
