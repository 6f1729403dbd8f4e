"""The flight model, one stage a file. Kernels work in float32 on blocks of lanes and trust their input."""
