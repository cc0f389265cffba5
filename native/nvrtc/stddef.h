// What device code takes from this header is built into NVRTC.
