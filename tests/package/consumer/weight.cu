// With relocatable device code, a body calls this in another object file.
__host__ __device__ unsigned weight_of(unsigned word) { return word % 7; }
