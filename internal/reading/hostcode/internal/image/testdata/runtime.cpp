// What program.cpp imports.
extern "C" {
int launch(int n) { return n; }
int consume(const void *) { return 0; }
int notify(int) { return 0; }
}
