// The headers of C, C++ and CUDA. A copy of one in a workspace is somebody's stand-in, or belongs to another toolkit.

const cHeaders =
  'assert complex ctype errno fcntl fenv float getopt inttypes limits locale malloc math memory omp pthread signal ' +
  'stdarg stdbool stddef stdint stdio stdlib string strings time unistd wchar windows';
const cudaHeaders =
  'builtin_types cooperative_groups cuComplex cublas\\w* cuda cuda_(awbarrier|bf16|device_runtime_api|fp\\d+|\\w+_interop|' +
  'occupancy|pipeline\\w*|profiler_api|runtime|runtime_api) cudnn cufft\\w* curand\\w* cusolver\\w* cusparse\\w* ' +
  'device_\\w*(functions|launch_parameters|types) driver_(functions|types) math_constants math_functions mma nccl npp\\w* nvml nvrtc ' +
  'nvToolsExt sm_\\d+_\\w+ vector_functions vector_types';
const systemHeader = new RegExp(
  `^([^.]+|(${`${cHeaders} ${cudaHeaders}`.replaceAll(' ', '|')})\\.h|(sys|thrust|cub|cuda|cooperative_groups|nvtx3)/.*)$`,
);

export function isSystemHeader(name: string): boolean {
  return systemHeader.test(name);
}
