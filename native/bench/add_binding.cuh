// Appended to add.cu, after <torch/extension.h>: what makes it an extension of PyTorch's.

torch::Tensor run(torch::Tensor a, torch::Tensor b) {
  torch::Tensor c = torch::empty_like(a);
  const int n = a.numel();
  add<<<(n + 255) / 256, 256>>>(a.data_ptr<float>(), b.data_ptr<float>(), c.data_ptr<float>(), n);
  return c;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("run", &run); }
