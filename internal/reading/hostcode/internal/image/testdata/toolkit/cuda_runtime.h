// This stands for the CUDA toolkit's header of the same name.
extern "C" int launch(int);

__attribute__((always_inline)) static inline int launch_helper(int n) { return launch(n) + 1; }
