# Builds the extension that it is given, in that file's folder and for this GPU alone, and runs it once.
import os
import sys

import torch
from torch.utils.cpp_extension import load

os.environ["TORCH_CUDA_ARCH_LIST"] = "%d.%d" % torch.cuda.get_device_capability()
extension = load(name="extension", sources=[sys.argv[1]], build_directory=os.path.dirname(sys.argv[1]))
a = torch.rand(1 << 24, device="cuda")
print(extension.run(a, a)[-1].item())
