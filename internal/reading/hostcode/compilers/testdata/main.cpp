#include "opaque.h"

int main() {
  for (int n = 0; n < 8; n++) {
    exported_variable = 200 + n;
    launch_constants(n);
    launch_choices(n);
    launch_with_api(n);
    launch_unknowns(n);
    launch_with_streams(n);
    exported_launcher(opaque(100 + n));
  }
}
