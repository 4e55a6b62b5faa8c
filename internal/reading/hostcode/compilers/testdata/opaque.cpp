#include "opaque.h"

#include <setjmp.h>
#include <signal.h>

int other_files_variable = 32;
const int other_files_constant = 96;

static int *remembered;
static volatile int signalled_value;

int opaque(int value) { return value; }
void set_int(int *place, int value) { *place = value; }
void set_x(dim3 *place, int value) { place->x = value; }
void set_block(Settings *settings, int value) { settings->block.x = value; }
void remember(int *place) { remembered = place; }
void remember_dim3(dim3 *place) { remembered = (int *)&place->x; }
void write_remembered(int value) { *remembered = value; }
void write_through(int **place, int value) { **place = value; }
void call_with(void (*function)(int), int value) { function(value); }
void jump_back(void *buffer) { longjmp(*(jmp_buf *)buffer, 1); }
int print_digit(int value) { return '0' + value; }

void throw_if(int condition) {
  if (condition) throw condition;
}

// When the caller raises SIGUSR1, the handler writes to the remembered place.
void write_on_signal(int value) {
  signalled_value = value;
  signal(SIGUSR1, [](int) { *remembered = signalled_value; });
}
