// A lab as a Jupyter notebook, for the magics of the Python package.
#pragma once

#include "model/lab.h"

namespace gpulab::host {

// The text of an .ipynb file: the handout, and a %%check cell with each exercise's starter.
// `options`, such as --plugin-path DIR, are added to every command that a cell runs.
std::string lab_notebook(const LabDescription& lab, const std::vector<std::string>& options);

} // namespace gpulab::host
