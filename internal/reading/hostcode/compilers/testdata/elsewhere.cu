// A kernel that only another file launches.
namespace exact {
__global__ void elsewhere(int) {}
}
