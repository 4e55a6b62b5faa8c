// What the files of the test program know of each other.
#pragma once
#include <cuda_runtime.h>

struct Settings {
  int id;
  char name[100];
  dim3 block;
};

// These are in opaque.cpp, where the compiler of the launches cannot see them.
int opaque(int value);
void set_int(int *place, int value);
void set_x(dim3 *place, int value);
void set_block(Settings *settings, int value);
void remember(int *place);
void remember_dim3(dim3 *place);
void write_remembered(int value);
void write_on_signal(int value);
void write_through(int **place, int value);
void call_with(void (*function)(int), int value);
void throw_if(int condition);
void jump_back(void *buffer);
int print_digit(int value);
extern int other_files_variable;
extern const int other_files_constant;

// main.cpp calls these. n takes every value from 0 to 7.
void launch_constants(int n);
void launch_choices(int n);
void launch_with_api(int n);
void launch_unknowns(int n);
void launch_with_streams(int n);
void exported_launcher(int threads);
extern int exported_variable;
