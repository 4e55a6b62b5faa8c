// Launches in functions that read their input from streams. The number 2048 is always overwritten before the launch.
#include <fstream>
#include <sstream>

KERNEL(block, after_reading)
CASE after_reading(int n) {
  std::ifstream in("/dev/null");
  int width = 48;
  float scale = 1;
  in >> width >> scale;
  in.get();
  const dim3 threads(24, 24);
  in.close();
  block::after_reading<<<width / 24, threads>>>(n * scale);
}

KERNEL(loose, extracted)
CASE extracted(int n) {
  std::istringstream in(n % 2 ? "7 64" : "7 96");
  short first = 0;
  dim3 threads(2048);
  in >> first >> threads.x;
  loose::extracted<<<1, threads>>>(first);
}

// The number covers both x and y.
KERNEL(loose, extracted_wide)
CASE extracted_wide(int n) {
  std::istringstream in("8589934656");
  union { long both; unsigned axes[2]; } size;
  size.axes[0] = size.axes[1] = 2048;
  in >> size.both;
  loose::extracted_wide<<<1, dim3(size.axes[0], size.axes[1])>>>(n);
}

KERNEL(loose, read_as_bytes)
CASE read_as_bytes(int n) {
  std::ifstream in("/dev/zero");
  unsigned header[3] = {1, 1, 2048};
  in.read((char *)header, sizeof header);
  loose::read_as_bytes<<<1, header[2] + 32>>>(n);
}

KERNEL(loose, counted_by_stream)
CASE counted_by_stream(int n) {
  std::ifstream in("/dev/zero");
  in.ignore(40);
  loose::counted_by_stream<<<1, in.gcount() + 8>>>(n);
}

KERNEL(loose, length_of_line)
CASE length_of_line(int n) {
  std::istringstream in("twelve chars\n");
  std::string line;
  std::getline(in, line);
  loose::length_of_line<<<1, line.size() + 4>>>(n);
}

void launch_with_streams(int n) {
  after_reading(n);
  extracted(n);
  extracted_wide(n);
  read_as_bytes(n);
  counted_by_stream(n);
  length_of_line(n);
}
