// cuBLAS's commonest calls in single and double precision, as plain loops. Matrices are in columns.
#pragma once

#include <cuda_runtime.h>

// helper_cuda.h looks for this.
#define CUBLAS_API_H_

enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS,
  CUBLAS_STATUS_NOT_INITIALIZED,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR,
  CUBLAS_STATUS_NOT_SUPPORTED,
  CUBLAS_STATUS_LICENSE_ERROR
};
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
struct cublasContext {
  cudaStream_t stream;
  cublasPointerMode_t pointerMode;
};
using cublasHandle_t = cublasContext*;

inline cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = static_cast<cublasHandle_t>(calloc(1, sizeof(cublasContext)));
  return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}
inline cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  free(handle);
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return handle ? handle->stream = stream, CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}
inline cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return handle ? handle->pointerMode = mode, CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

namespace glider_emu::blas {

GLIDER_EMU_INLINE cublasStatus_t move(size_t rows, size_t columns, size_t bytes, const void* from,
                                      size_t fromStride, void* to, size_t toStride, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, toStride * bytes, from, fromStride * bytes, rows * bytes, columns, kind)
             ? CUBLAS_STATUS_MAPPING_ERROR
             : CUBLAS_STATUS_SUCCESS;
}

// With a negative step, a vector is read from its far end.
template <class T>
T& at(T* vector, int n, long step, int index) {
  return vector[step * (step < 0 ? index - (n - 1) : index)];
}

template <class T>
const T& cell(const T* matrix, long stride, cublasOperation_t operation, int row, int column) {
  return operation == CUBLAS_OP_N ? matrix[column * stride + row] : matrix[row * stride + column];
}

// A factor on the host is read at the call, and one on the device when the work is done.
template <class T>
struct Factor {
  Factor(cublasHandle_t handle, const T* given) {
    if (handle && handle->pointerMode == CUBLAS_POINTER_MODE_DEVICE)
      onDevice = given;
    else
      value = *given;
  }
  GLIDER_EMU_UNCHECKED operator T() const { return onDevice ? *onDevice : value; }

  const T* onDevice = nullptr;
  T value{};
};

template <class Work>
cublasStatus_t submit(cublasHandle_t handle, const Work& work) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  return enqueue(handle->stream, [=] { return work(), CUBLAS_STATUS_SUCCESS; });
}

// With a beta of zero the old value is not read, so it may be NaN.
template <class T>
GLIDER_EMU_UNCHECKED void blend(T& out, T alpha, double sum, T beta) {
  out = alpha * T(sum) + (beta == 0 ? 0 : beta * out);
}

template <class T>
cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t onA, cublasOperation_t onB, int m, int n, int k,
                    const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc) {
  if (m < 0 || n < 0 || k < 0 || lda < max(1, onA == CUBLAS_OP_N ? m : k) ||
      ldb < max(1, onB == CUBLAS_OP_N ? k : n) || ldc < max(1, m))
    return CUBLAS_STATUS_INVALID_VALUE;
  return submit(handle,
                [=, times = Factor(handle, alpha), kept = Factor(handle, beta)]() GLIDER_EMU_UNCHECKED {
                  for (int column = 0; column < n; ++column) {
                    for (int row = 0; row < m; ++row) {
                      double sum = 0;
                      for (int inner = 0; inner < k; ++inner)
                        sum += double(cell(a, lda, onA, row, inner)) * cell(b, ldb, onB, inner, column);
                      blend<T>(c[long(column) * ldc + row], times, sum, kept);
                    }
                  }
                });
}

template <class T>
cublasStatus_t gemv(cublasHandle_t handle, cublasOperation_t onA, int m, int n, const T* alpha, const T* a,
                    int lda, const T* x, int xStep, const T* beta, T* y, int yStep) {
  if (m < 0 || n < 0 || lda < max(1, m) || xStep == 0 || yStep == 0) return CUBLAS_STATUS_INVALID_VALUE;
  const int rows = onA == CUBLAS_OP_N ? m : n, columns = m + n - rows;
  return submit(handle,
                [=, times = Factor(handle, alpha), kept = Factor(handle, beta)]() GLIDER_EMU_UNCHECKED {
                  for (int row = 0; row < rows && columns > 0; ++row) {
                    double sum = 0;
                    for (int column = 0; column < columns; ++column)
                      sum += double(cell(a, lda, onA, row, column)) * at(x, columns, xStep, column);
                    blend<T>(at(y, rows, yStep, row), times, sum, kept);
                  }
                });
}

template <class T>
cublasStatus_t axpy(cublasHandle_t handle, int n, const T* alpha, const T* x, int xStep, T* y, int yStep) {
  return submit(handle, [=, times = Factor(handle, alpha)]() GLIDER_EMU_UNCHECKED {
    for (int index = 0; index < n; ++index)
      at(y, n, yStep, index) = fma(T(times), at(x, n, xStep, index), at(y, n, yStep, index));
  });
}

template <class T>
cublasStatus_t scal(cublasHandle_t handle, int n, const T* alpha, T* x, int step) {
  return submit(handle, [=, times = Factor(handle, alpha)]() GLIDER_EMU_UNCHECKED {
    for (int index = 0; index < n && step > 0; ++index) at(x, n, step, index) *= times;
  });
}

template <class T>
cublasStatus_t dot(cublasHandle_t handle, int n, const T* x, int xStep, const T* y, int yStep, T* result) {
  return submit(handle, [=]() GLIDER_EMU_UNCHECKED {
    double sum = 0;
    for (int index = 0; index < n; ++index) sum += double(at(x, n, xStep, index)) * at(y, n, yStep, index);
    *result = T(sum);
  });
}

template <class T>
cublasStatus_t nrm2(cublasHandle_t handle, int n, const T* x, int step, T* result) {
  return submit(handle, [=]() GLIDER_EMU_UNCHECKED {
    double length = 0;
    for (int index = 0; index < n && step > 0; ++index) length = hypot(length, double(at(x, n, step, index)));
    *result = T(length);
  });
}

}  // namespace glider_emu::blas

#define GLIDER_BLAS(name)                                       \
  constexpr auto cublasS##name = glider_emu::blas::name<float>; \
  constexpr auto cublasD##name = glider_emu::blas::name<double>;
GLIDER_BLAS(gemm)
GLIDER_BLAS(gemv)
GLIDER_BLAS(axpy)
GLIDER_BLAS(scal)
GLIDER_BLAS(dot)
GLIDER_BLAS(nrm2)
#undef GLIDER_BLAS

#define GLIDER_BLAS_MOVES(verb, kind)                                                                       \
  GLIDER_EMU_INLINE cublasStatus_t cublas##verb##Matrix(int rows, int columns, int bytes, const void* from, \
                                                        int fromStride, void* to, int toStride) {           \
    return glider_emu::blas::move(rows, columns, bytes, from, fromStride, to, toStride, kind);              \
  }                                                                                                         \
  GLIDER_EMU_INLINE cublasStatus_t cublas##verb##Vector(int n, int bytes, const void* from, int fromStep,   \
                                                        void* to, int toStep) {                             \
    return glider_emu::blas::move(1, n, bytes, from, fromStep, to, toStep, kind);                           \
  }
GLIDER_BLAS_MOVES(Set, cudaMemcpyHostToDevice)
GLIDER_BLAS_MOVES(Get, cudaMemcpyDeviceToHost)
#undef GLIDER_BLAS_MOVES
